"""trace --js 记下的路由和行号，对不对得上标准答案。环境变量 UVPOOL 和 NODE 指明检查谁。"""
import json
import os
import shutil
import subprocess
import sys
import unittest
from collections import Counter
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

UVPOOL, NODE = Path(os.environ["UVPOOL"]).resolve(), os.environ["NODE"]
sys.path.append(str(UVPOOL.parents[1] / "lib/uvpool"))
records, sites = import_module("command.records"), import_module("command.sites")
import_module("command.progress").step = lambda _: None
LIBRARY = "node_modules/library.js"


class Callers(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.app = Path(scratch.name, "我的 服务").resolve()
        shutil.copytree(Path(__file__).with_name("callers_app"), self.app)
        (self.app / "node_modules").mkdir()
        (self.app / "library.js").rename(self.app / LIBRARY)

    def output(self, *command, **variables):
        environment = os.environ | variables
        done = subprocess.run(
            command, cwd=self.app, env=environment, capture_output=True, text=True, timeout=120
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def trace(self, *arguments, **variables):
        return self.output(UVPOOL, "trace", "--js", "-o", "t", "--", NODE, *arguments, **variables)

    def requests(self):
        """每个请求的种类、路径、路由和行。"""
        for pool in records.load(self.app / "t").pools:
            for kind, text, site in zip(pool.kind, pool.texts, sites.of_requests(pool)):
                yield pool.kinds[kind], text.decode(), *(site or (None, None))

    def line(self, mark, file="service.js"):
        lines = (self.app / file).read_text().splitlines()
        (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// @{mark}"))
        return f"{self.app / file}:{number}"

    def test_mixed_routes_keep_their_own_lines(self):
        routes = "await callback body lookup hash stream static log".split()
        self.trace("service.js", *(f"/{route}" for route in routes * 5))
        found = Counter((kind, route, site) for kind, _, route, site in self.requests())
        self.assertEqual(
            {(route, site) for _, route, site in found},
            {
                ("POST /await", self.line("readFile")),
                ("POST /await", self.line("pbkdf2")),
                ("POST /callback", self.line("callback")),
                ("POST /body", self.line("body")),
                ("POST /lookup", self.line("lookup")),
                ("POST /hash", self.line("hash")),
                ("POST /stream", self.line("stream")),
                ("POST /stream", self.line("gzip")),
                ("POST /static", self.line("first", LIBRARY)),
                ("POST /static", self.line("second", LIBRARY)),
                (None, self.line("log")),
                (None, self.line("late")),
            },
        )
        self.assertEqual(found["crypto.PBKDF2", "POST /await", self.line("pbkdf2")], 10)
        self.assertEqual(found["crypto.Scrypt", "POST /hash", self.line("hash")], 10)

        (process,) = json.loads(self.output(UVPOOL, "report", "--json", "t"))["processes"]
        reported = {(s["kind"], s["route"], s["site"]): s["count"] for s in process["sites"]}
        self.assertEqual(reported, found)

    def test_a_queued_job_does_not_take_the_route_of_the_one_before(self):
        self.trace("service.js", "/queue/red", "/queue/blue")
        jobs = [job[1:] for job in self.requests() if job[0] == "fs.lstat"]
        self.assertEqual([job[1:] for job in jobs[1::2]], [(None, self.line("queue", LIBRARY))] * 2)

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
        self.trace("service.js", "/declared/42/s3cret", *(f"/masked{path}" for path in paths))
        self.assertEqual(
            {route for kind, _, route, _ in self.requests() if kind == "fs.statfs"},
            {"POST /declared/:id/2fa/:id/:name", *(f"POST /masked{path}" for path in paths.values())},
        )
        for pool in records.load(self.app / "t").pools:
            self.assertNotIn(b"s3cret", b"".join(pool.callers))

    def test_workers_and_children_are_followed_and_see_their_own_options(self):
        (self.app / "their hook.cjs").write_text("globalThis.theirs = '在'")
        options = '--require "./their hook.cjs" --max-old-space-size=500'
        untraced = self.output(NODE, "family.mjs", NODE_OPTIONS=options)
        traced = self.trace("family.mjs", NODE_OPTIONS=options)
        self.assertIn(f"main {options} 在", traced)
        self.assertCountEqual(traced.splitlines(), untraced.splitlines())
        names = "main worker shared env execArgv child bare own".split()
        self.assertEqual(
            {text: site for _, text, _, site in self.requests() if text.startswith("/is/")},
            {f"/is/{name}": self.line("stat", "family.mjs") for name in names},
        )

    def test_addon_tasks_in_doubt_are_left_unmatched(self):
        self.output("cc", "-shared", "-fPIC", "tasks.c", "-o", "tasks.node")
        self.trace("tasks.js")
        found = [site for *_, site in self.requests()]
        self.assertEqual(found, [self.line("task", "tasks.js"), None, None, None, None])

    def test_source_maps_are_followed(self):
        source_map = '{"version": 3, "sources": ["app.ts"], "names": [], "mappings": "AAMA"}'
        (self.app / "app.js.map").write_text(source_map)  # 第 1 行来自第 7 行。
        (self.app / "app.js").write_text(
            "require('fs').stat('/', () => {});\n//# sourceMappingURL=app.js.map"
        )
        self.trace("--enable-source-maps", "app.js")
        self.assertEqual([site for *_, site in self.requests()], [f"{self.app}/app.ts:7"])

    def test_programs_that_shut_the_script_out_still_run(self):
        (self.app / ".env").write_text("NODE_OPTIONS=--title=theirs\n")
        script = "require('fs').stat('.', () => console.log(process.title === 'theirs'))"
        is_stable = "  --permission " in self.output(NODE, "--help")
        permission = "--permission" if is_stable else "--experimental-permission"
        for options, said in (
            (["--env-file=.env"], "true\n"),
            (["--env-file", ".env"], "true\n"),
            (["--no-addons"], "false\n"),
            ([permission, f"--allow-fs-read={self.app}"], "false\n"),
        ):
            with self.subTest(options):
                self.assertEqual(self.trace(*options, "-e", script), said)
                self.assertEqual(list(self.requests()), [("fs.stat", ".", None, None)])

    def test_workers_start_when_the_script_is_out_of_reach(self):
        shutil.copytree(UVPOOL.parents[1] / "lib", self.app / "lib")
        script = """
            fs.rmSync("lib", { recursive: true });
            new worker_threads.Worker("console.log('在')", { eval: true });"""
        said = self.output(
            *("env", "UVPOOL_TRACE_JS=1", "LD_PRELOAD=lib/uvpool/uvpool-trace.so"),
            *(NODE, "-e", script),
        )
        self.assertEqual(said, "在\n")

    def test_errors_are_left_to_the_program(self):
        script = """
            const fs = require("fs"), dive = () => { try { dive(); } catch { fs.stat("/", Date); } };
            Error.stackTraceLimit = 0;
            Error.prepareStackTrace = () => console.log("被调用了");
            dive();
            fs.lstat("/", () => console.log(Object.keys(require.cache), process.execArgv.length));
        """
        self.assertEqual(self.trace("-e", script), "[] 2\n")
        self.assertIn(("fs.lstat", "/", None, "[eval]:6"), list(self.requests()))
