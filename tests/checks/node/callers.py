"""trace --js 记下的路由和行号，对不对得上 callers_app 里标出的答案。"""
import json
import os
import shutil
from collections import Counter
from importlib import import_module
from pathlib import Path

from .case import HERE, LIB, NODE, UVPOOL, Case, pools, run

sites = import_module("command.sites")
LIBRARY = "node_modules/library.js"


def trace(*arguments, **options):
    return run(UVPOOL, "trace", "--js", "-o", "t", "--", NODE, *arguments, **options).stdout


def requests():
    """每个请求的种类、路径、路由和行。"""
    return [
        (pool.kinds[kind], text.decode(), *(site or (None, None)))
        for pool in pools()
        for kind, text, site in zip(pool.kind, pool.texts, sites.of_requests(pool))
    ]


def line(mark, file="service.js"):
    lines = Path(file).read_text().splitlines()
    (number,) = (n for n, text in enumerate(lines, 1) if text.endswith(f"// @{mark}"))
    return f"{Path(file).resolve()}:{number}"


class Callers(Case):
    def setUp(self):
        super().setUp()
        os.chdir(shutil.copytree(HERE / "callers_app", "我的 服务"))
        os.renames("library.js", LIBRARY)

    def test_mixed_routes_keep_their_own_lines(self):
        routes = "await callback body lookup hash stream static log".split()
        trace("service.js", *(f"/{route}" for route in routes * 5))
        found = Counter((kind, route, site) for kind, _, route, site in requests())
        self.assertEqual(
            {(route, site) for _, route, site in found},
            {
                ("POST /await", line("readFile")),
                ("POST /await", line("pbkdf2")),
                ("POST /callback", line("callback")),
                ("POST /body", line("body")),
                ("POST /lookup", line("lookup")),
                ("POST /hash", line("hash")),
                ("POST /stream", line("stream")),
                ("POST /stream", line("gzip")),
                ("POST /static", line("first", LIBRARY)),
                ("POST /static", line("second", LIBRARY)),
                (None, line("log")),
                (None, line("late")),
            },
        )
        self.assertEqual(found["crypto.PBKDF2", "POST /await", line("pbkdf2")], 10)
        self.assertEqual(found["crypto.Scrypt", "POST /hash", line("hash")], 10)

        (process,) = json.loads(run(UVPOOL, "report", "--json", "t").stdout)["processes"]
        reported = {(s["kind"], s["route"], s["site"]): s["count"] for s in process["sites"]}
        self.assertEqual(reported, found)

    def test_a_queued_job_does_not_take_the_route_of_the_one_before(self):
        trace("service.js", "/queue/red", "/queue/blue")
        jobs = [job[1:] for job in requests() if job[0] == "fs.lstat"]
        self.assertEqual([job[1:] for job in jobs[1::2]], [(None, line("queue", LIBRARY))] * 2)

    def test_a_promise_queue_does_not_lend_one_requests_route_to_another(self):
        for queue, known in ("serial", 2), ("batch", 0):
            with self.subTest(queue):
                trace("service.js", f"/{queue}/red", f"/{queue}/blue")
                jobs = [job[1:] for job in requests() if job[0] == "fs.lstat"]
                self.assertEqual([site for *_, site in jobs], [line("job")] * 4)
                is_right = [route == f"POST {path}" for path, route, _ in jobs if route]
                self.assertEqual(is_right, [True] * known)

    def test_a_line_seen_working_for_an_answered_request_has_no_route(self):
        trace("service.js", "/again")
        found = [job[2:] for job in requests() if job[0] == "fs.lstat"]
        self.assertEqual(found, [(None, line("job"))] * 4)

    def test_secrets_in_urls_are_not_stored(self):
        paths = {
            "?token=s3cret": "",
            "/v1/oauth2/getUserById/sign-in#s3cret": "/v1/oauth2/getUserById/sign-in",
            "/12345/u42/app.min.js/12345.png": "/:id/:id/app.min.js/:id.png",
            "/9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d/deadbeefcafe": "/:id/:id",
            "/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.s3cret/aZxQwRtYuI": "/:id/:id",
            "/s3cret@example.com/a;sid=s3cret/%3Fs3cret": "/:id.com/:id/:id",
            "/qwrtplkjhz/correcthorsebatterystaple": "/:id/:id",
            "/a" * 100: "/a" * 7 + "/…",
        }
        trace("service.js", "/declared/42/s3cret", *(f"/masked{path}" for path in paths))
        self.assertEqual(
            {route for kind, _, route, _ in requests() if kind == "fs.statfs"},
            {
                "POST /declared/:id/2fa/:id/:name",
                *(f"POST /masked{path}" for path in paths.values()),
            },
        )
        for pool in pools():
            self.assertNotIn(b"s3cret", b"".join(pool.callers))

    def test_workers_and_children_are_followed_and_see_their_own_options(self):
        Path("their hook.cjs").write_text("globalThis.theirs = '在'")
        options = '--require "./their hook.cjs" --max-old-space-size=500'
        environment = os.environ | {"NODE_OPTIONS": options}
        untraced = run(NODE, "family.mjs", env=environment).stdout
        traced = trace("family.mjs", env=environment)
        self.assertIn(f"main {options} 在", traced)
        self.assertCountEqual(traced.splitlines(), untraced.splitlines())
        names = "main worker shared env execArgv child bare own".split()
        self.assertEqual(
            {text: site for _, text, _, site in requests() if text.startswith("/is/")},
            {f"/is/{name}": line("stat", "family.mjs") for name in names},
        )

    def test_addon_tasks_in_doubt_are_left_unmatched(self):
        run("cc", "-shared", "-fPIC", "tasks.c", "-o", "tasks.node")
        trace("tasks.js")
        found = [site for *_, site in requests()]
        self.assertEqual(found, [line("task", "tasks.js"), None, None, None, None])

    def test_source_maps_are_followed(self):
        source_map = '{"version": 3, "sources": ["app.ts"], "names": [], "mappings": "AAMA"}'
        Path("app.js.map").write_text(source_map)  # 第 1 行来自第 7 行。
        Path("app.js").write_text(
            "require('fs').stat('/', () => {});\n//# sourceMappingURL=app.js.map"
        )
        trace("--enable-source-maps", "app.js")
        self.assertEqual([site for *_, site in requests()], [f"{Path.cwd()}/app.ts:7"])

    def test_programs_that_shut_the_script_out_still_run(self):
        Path(".env").write_text("NODE_OPTIONS=--title=theirs\n")
        script = "require('fs').stat('.', () => console.log(process.title === 'theirs'))"
        is_stable = "  --permission " in run(NODE, "--help").stdout
        permission = "--permission" if is_stable else "--experimental-permission"
        for options, said in (
            (["--env-file=.env"], "true\n"),
            (["--env-file", ".env"], "true\n"),
            (["--no-addons"], "false\n"),
            ([permission, f"--allow-fs-read={Path.cwd()}"], "false\n"),
        ):
            with self.subTest(options):
                self.assertEqual(trace(*options, "-e", script), said)
                self.assertEqual(requests(), [("fs.stat", ".", None, None)])

    def test_workers_start_when_the_script_is_out_of_reach(self):
        shutil.copytree(LIB, "lib")
        script = """
            fs.rmSync("lib", { recursive: true });
            new worker_threads.Worker("console.log('在')", { eval: true });"""
        settings = "UVPOOL_TRACE_JS=1", "UVPOOL_TRACE_FOLDER=t", "LD_PRELOAD=lib/uvpool-trace.so"
        self.assertEqual(run("env", *settings, NODE, "-e", script).stdout, "在\n")

    def test_errors_are_left_to_the_program(self):
        script = """
            const dive = () => { try { dive(); } catch { fs.stat("/", Date); } };
            Error.stackTraceLimit = 0;
            Error.prepareStackTrace = () => console.log("被调用了");
            dive();
            fs.lstat("/", () => console.log(Object.keys(require.cache), process.execArgv.length));
        """
        self.assertEqual(trace("-e", script), "[] 2\n")
        self.assertIn(("fs.lstat", "/", None, "[eval]:6"), requests())
