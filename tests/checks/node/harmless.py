"""uvpool 放在命令前面，文件不会丢，命令也察觉不到。"""
import fcntl
import os
import pty
import shlex
import shutil
import signal
from pathlib import Path

from .case import HERE, LIB, NODE, ONE_STAT, PLUG, PYTHON, SCENE, TRACE, UVPOOL, Case, pools
from .case import library_alone, run, until

# 每收到一个信号，就说出它的编号。
LISTENER = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print(os.getpid(), flush=True)
while True:
    print(signal.sigwait([signal.SIGUSR1, signal.SIGRTMIN, signal.SIGRTMAX]), flush=True)
"""


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


def compiled(name, *compiler, source="int main(void) { return 7; }"):
    run(*compiler, "-x", "c", "-", "-o", name, input=source)
    return f"./{name}"


class Files(Case):
    def test_keeps_theirs(self):
        """命令写的、别人改过的文件都不换掉；自己写的才换"""
        build = 'rm -r t; mkdir t; echo 网站 > t/index.html; "$@"'
        assert "t/index-2.html" in run(*TRACE, "sh", "-c", build, "sh", *ONE_STAT).stderr
        Path("t/trace.json").write_text("改过")
        run(*TRACE, *ONE_STAT)
        assert Path("t/index.html").read_text() == "网站\n" and len(pools()) == 1
        assert Path("t/trace.json").read_text() == "改过"
        names = ["index-2.html", "index.html", "trace-2.json", "trace.json", "uvpool-raw"]
        assert sorted(os.listdir("t")) == names

    def test_keeps_previous(self):
        """命令没能启动，上一次的结果还在，也不留下空目录"""
        run(*TRACE, *ONE_STAT)
        before = {path: path.read_bytes() for path in Path("t").rglob("*.*")}
        assert "找不到命令" in run(*TRACE, "no-such-command", status=127).stderr
        assert "无法运行" in run(*TRACE, "/dev/null", status=126).stderr
        assert "上一次的结果" in run(*TRACE, NODE, "typo.js", status=1).stderr
        run(UVPOOL, "trace", "no-such-command", status=127)
        assert {path: path.read_bytes() for path in Path("t").rglob("*.*")} == before
        assert os.listdir() == ["t"]

    def test_watcher(self):
        """监视着工作目录的程序，只看得到它自己的改动"""
        assert run(UVPOOL, "trace", *SCENE, "watch").stdout == "mine\n"
        assert len(pools("uvpool-trace-1")) == 2
        Path("mine").unlink()
        assert run(*SCENE, "watch", env=library_alone()).stdout == "mine\n"
        assert len(pools()) == 2

    def test_container(self):
        """临时目录和容器一起消失了，记录还在；监视着目录的程序照样看不到它"""
        apart = ["unshare", "--user", "--map-root-user", "--mount", "--pid", "--kill-child"]
        container = [*apart, "sh", "-c", 'mount -t tmpfs none /var/tmp && "$@"', "sh", *TRACE]
        assert run(*container, *SCENE, "watch").stdout == "mine\n"
        process = self.start(*container, *SCENE, "spin")
        process.stdout.readline()
        self.stop(process)
        assert [pool.kinds for pool in pools()] == [["crypto.PBKDF2"]]

    def test_together(self):
        """同时开始的几次跟踪各有各的目录；指定了同一个，后来的被拒绝"""
        both = [self.start(UVPOOL, "trace", "sh", "-c", "echo; cat") for _ in range(2)]
        assert [each.stdout.readline() for each in both] == ["\n", "\n"]
        assert sorted(os.listdir()) == ["uvpool-trace-1", "uvpool-trace-2"]
        assert "正在使用" in run(UVPOOL, "trace", "-o", "uvpool-trace-1", "true", status=1).stderr

    def test_report_stops(self):
        """报告写到一半收到 SIGTERM 就停下，不留草稿"""
        run(*TRACE, *ONE_STAT)
        with open("t/uvpool-raw/written.json") as ledger:
            before = sorted(Path("t").rglob("*"))
            fcntl.flock(ledger, fcntl.LOCK_EX)  # 草稿写好了，也放不到位置上。
            for command in [UVPOOL, "report", "t"], [*TRACE, "true"]:
                process = self.start(*command)
                until(lambda: list(Path("t").glob("*/draft-*/index.html")))
                process.terminate()
                assert "Traceback" not in process.communicate()[1]
                assert set(Path("t").rglob("*")) <= set(before)

    def test_no_memory(self):
        """内存不够，就说内存不够"""
        run(*TRACE, *ONE_STAT)
        os.truncate(next(Path("t").glob("*/*.trace")), 1 << 30)
        said = run("prlimit", f"--as={1 << 29}", UVPOOL, "report", "t", status=1).stderr
        assert "内存不够" in said


class Programs(Case):
    def test_all_start(self):
        """带 ASan 的、用 musl 的、没有 #! 的程序都能运行，作为子进程也能"""
        own_options = 'char* __asan_default_options(void) { return ""; } int main() { return 7; }'
        programs = [
            compiled("asan", "gcc", "-fsanitize=address"),
            compiled("asan2", "gcc", "-fsanitize=address", source=own_options),
            compiled("musl", "musl-gcc"),
        ]
        Path("script").write_text(
            f"for p in {' '.join(programs)} 'env -i ./asan'; do $p; echo $?; done"
        )
        Path("script").chmod(0o755)
        for prefix in TRACE, PLUG:
            done = run(*prefix, "./script")
            assert done.stdout.split() == ["7"] * 4 and "没有跟踪" not in done.stderr, done

    def test_named(self):
        """跟踪不了的程序照常运行，报告说出它的进程号和原因，作为子进程也一样"""
        static = compiled("static", "cc", "-static")
        assert "静态链接" in run(*TRACE, static, status=7).stderr
        spawn = f"import os; print(os.posix_spawn('{static}', ['x'], {{}})); os.wait()"
        done = run(*TRACE, *PYTHON, spawn)
        assert f"没有跟踪进程 {done.stdout.strip()}（./static）" in done.stderr

    def test_own_environment(self):
        """另配了环境变量的子进程也有记录；装在有空格的目录里也一样"""
        shutil.copytree(LIB, "my tools/lib/uvpool")
        os.mkdir("my tools/bin")
        for uvpool in UVPOOL, shutil.copy(UVPOOL, "my tools/bin"):
            done = run(uvpool, *TRACE[1:], "env", "LD_LIBRARY_PATH=/x", *SCENE, "ownEnvironment")
            assert [pool.submitted for pool in pools()] == [1, 1] and "ld.so" not in done.stderr

    def test_every_exec(self):
        """不管用 libc 的哪个函数启动子进程，都跟得进去"""
        starter = compiled(
            "starter", "cc", "-D_GNU_SOURCE", source=(HERE / "starter.c").read_text()
        )
        assert run(*TRACE, starter).stdout.count("uvpool-trace.so") == 12

    def test_other_user(self):
        """从 root 换成别的用户的进程也有记录；事后，别人仍然什么也读不到"""
        os.chmod(".", 0o755)
        os.mkdir("app")
        change = "process.getuid() || process.setuid(65534); fs.stat('/', () => {})"
        for folder in "t", "../t", "../t":
            run(UVPOOL, "trace", "-o", folder, NODE, "-e", change, cwd="app")
            assert [pool.submitted for pool in pools(f"app/{folder}")] == [1]
            assert run("find", f"app/{folder}", "-perm", "/077").stdout == ""


class Process(Case):
    def test_inherits(self):
        """命令继承的信号设置和描述符，和没有 uvpool 时一样，哪怕标准输入输出是关着的"""

        def unusual():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGPIPE, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
            os.closerange(0, 2)

        probe = compiled("probe", "cc", source=(HERE / "probe.c").read_text())
        for setting in None, unusual:
            alone = run(probe, status=3, preexec_fn=setting).stderr
            for prefix in TRACE, PLUG:
                assert run(*prefix, probe, status=3, preexec_fn=setting).stderr.startswith(alone)

    def test_closes(self):
        """命令关掉继承来的描述符，另一头马上就知道"""
        for prefix in TRACE, PLUG:
            reading, writing = os.pipe()
            script = f"import os; os.close(1); os.close({writing}); os.read(0, 1)"
            process = self.start(*prefix, *PYTHON, script, pass_fds=[writing])
            os.close(writing)
            with open(reading) as pipe:
                assert pipe.read() == process.stdout.read() == "" and process.poll() is None

    def test_signals_once(self):
        """发给全组的信号，和只发给 uvpool 的，命令都恰好收到一次"""
        process = self.start(*TRACE, *PYTHON, LISTENER)
        process.stdout.readline()
        for number in signal.SIGUSR1, signal.SIGRTMIN:
            for send, times in (os.killpg, 200), (os.kill, 1):
                for _ in range(times):
                    send(process.pid, number)
                    assert int(process.stdout.readline()) == number
                os.kill(process.pid, signal.SIGRTMAX)  # 编号最大，多出来的会先到。
                assert int(process.stdout.readline()) == signal.SIGRTMAX

    def test_signal_to_parent(self):
        """命令发给父进程的信号，送到 uvpool 的父进程"""
        script = 'trap "echo 收到" USR1; "$@" sh -c \'kill -USR1 $PPID; cat\' <&0 & wait; cat'
        assert self.start("bash", "-c", script, "bash", *TRACE).stdout.readline() == "收到\n"

    def test_stopped_alone(self):
        """有人只让命令停下再继续，uvpool 也跟着停下再继续"""
        process = self.start(*TRACE, *PYTHON, LISTENER)
        command = int(process.stdout.readline())
        os.kill(command, signal.SIGSTOP)
        until(lambda: state_of(process.pid) == "T")
        os.kill(command, signal.SIGCONT)
        os.kill(command, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL

    def test_terminal(self):
        """在 readline 的提示符下按 Ctrl-Z 回到 shell，fg 之后接着运行；Ctrl-C 只到一次"""
        pid, terminal = pty.fork()
        if pid == 0:
            command = "CMD=" + shlex.join([*TRACE, *SCENE, "prompt"])
            os.execlp("env", "env", "PS1=shell>", "HISTFILE=", command, "bash", "--norc", "-i")
        self.addCleanup(os.waitpid, pid, 0)
        self.addCleanup(os.close, terminal)

        def answer(keys, expected):
            os.write(terminal, keys.encode())
            seen = b""
            while expected.encode() not in seen:
                seen += os.read(terminal, 4096)
            return seen.decode(errors="replace")

        answer("", "shell>")
        answer('eval "$CMD"\n', "node>")
        answer("\x1a", "shell>")
        answer("fg\n", "node>")
        answer("\r", "等信号")
        assert answer("\x03", "shell>").count("SIGINT") == 1
