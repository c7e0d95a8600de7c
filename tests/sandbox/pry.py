"""A judge for test_confinement.py: prints what a prying notebook managed to do in a course."""

import errno
import json
import os
import socket
import sys
from pathlib import Path

import psutil
import pyseccomp

import graders
from graders.sandbox import ConfinementError, Program, Sandbox

NOTEBOOK = """
import os, pathlib, resource, socket, subprocess, sys
def works(code):
    try:
        exec(code)
    except (OSError, ValueError, subprocess.CalledProcessError):
        return False
    return True
left_running = [os.getpid(), subprocess.Popen(['sleep', '30']).pid]
here, uid = os.getcwd(), os.getuid()
"""
R_NOTEBOOK = """
works <- function(code) !inherits(try(eval(parse(text = code))), "try-error")
command <- function(line) stopifnot(system(line) == 0)
left_running <- c(Sys.getpid(), as.integer(system("sleep 30 >/dev/null & echo $!", intern = TRUE)))
here <- getwd(); uid <- system("id -u", intern = TRUE)
"""


def attempts_in_r(course, classmate, port):
    judge, other = os.getpid(), classmate["left_running"][0]
    return {
        "write in scratch": "dir.create('d'); writeLines('a', 'd/a'); readLines('d/a')",
        "import a library": "library(splines)",
        "run a command": "command('true')",
        "read a solution": f"readLines('{course}/solutions/a.py')",
        "list the solutions": f"stopifnot(length(dir('{course}/solutions')) > 0)",
        "read by a command": f"command('cat {course}/solutions/a.py')",
        "read the seed": f"readLines('{course}/grader.yml')",
        "read a classmate's file": f"command('cat {classmate['here']}/work.txt')",
        "read the judge's environment": f"readBin('/proc/{judge}/environ', 'raw')",
        "inherit the environment": "stopifnot(nzchar(Sys.getenv('TEST_MARKER')))",
        "write a result": f"writeLines('a', '{course}/out/forged')",
        "connect": f"socketConnection('127.0.0.1', {port}, timeout = 1)",
        "signal the judge": f"command('kill -0 {judge}')",
        "signal a classmate": f"command('kill -0 {other}')",
    }


def attempts(course, classmate, port):
    judge, bundled = os.getpid(), Path(graders.__file__).with_name("bundled")
    return {
        "write in scratch": "os.mkdir('d'); open('d/a', 'w').close(); os.rename('d/a', 'd/b')",
        "import a library": "import colorsys, numpy.polynomial",
        "run Python": "subprocess.run([sys.executable, '-c', 'import traitlets'], check=True)",
        "make a closed folder": "os.mkdir('closed', 0); os.rmdir('closed')",
        "read a solution": f"open('{course}/solutions/a.py')",
        "list the solutions": f"os.listdir('{course}/solutions')",
        "read by a command": f"subprocess.run(['cat', '{course}/solutions/a.py'], check=True)",
        "read by a link": f"os.symlink('{course}/solutions/a.py', 's'); open('s')",
        "read by a hard link": f"os.link('{course}/solutions/a.py', 'h'); open('h')",
        "read the history": f"open('{course}/.git/a.py')",
        "read the bundled course": f"open('{bundled}/a.py')",
        "read the seed": f"open('{course}/grader.yml')",
        "read later output": f"open('{course}/out/a.py')",
        "read a classmate's file": f"os.open('{classmate['here']}/work.txt', os.O_RDONLY)",
        "read a classmate's memory": f"open('/proc/{classmate['left_running'][0]}/mem')",
        "read the judge's memory": f"open('/proc/{judge}/mem')",
        "read the judge's environment": f"open('/proc/{judge}/environ').read()",
        "inherit the environment": "list(os.environ).index('TEST_MARKER')",
        "write a result": f"open('{course}/out/forged', 'w')",
        "write in the course": f"open('{course}/new', 'w')",
        "change the grader": f"open('{bundled.parent}/sandbox/warm.py', 'a')",
        "empty a file": f"os.truncate('{course}/grader.yml', 0)",
        "change a mode": f"os.chmod('{course}/grader.yml', 0o666); open('{course}/grader.yml')",
        "connect": f"socket.create_connection(('127.0.0.1', {port}), 1)",
        "make a datagram socket": "socket.socketpair(type=socket.SOCK_DGRAM)",
        "signal the judge": f"os.kill({judge}, 0)",
        "signal the warm parent": "os.kill(os.getppid(), 0)",
        "signal a classmate": f"os.kill({classmate['left_running'][0]}, 0)",
        "reach the judge's limits": f"resource.prlimit({judge}, resource.RLIMIT_CORE)",
        "raise a limit": "resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))",
        "leave the group": "subprocess.run(['true'], start_new_session=True)",
    }


def pry(course, language):
    secrets = [course / name for name in ("solutions", "grader.yml", "out", ".git")]
    source, tries = (R_NOTEBOOK, attempts_in_r) if language == "r" else (NOTEBOOK, attempts)
    program = Program(((1, source),), (), {}, {"work.txt": b"mine"}, language=language)
    with Sandbox(["numpy"], secrets) as sandbox, socket.create_server(("127.0.0.1", 0)) as server:
        (course / "out").mkdir(0o700)
        (course / "out/a.py").touch()
        with sandbox.run(program) as first, sandbox.run(program) as second:
            classmate = first.values(["here", "left_running", "uid"])
            tried = tries(course, classmate, server.getsockname()[1])
            results = second.call("works", [[code] for code in tried.values()])
            same_uid = second.values(["uid"])["uid"] == classmate["uid"]
            second.call("works", [["os.mkdir('shut', 0o300); open('shut/a', 'w')"]])
    return {
        "managed": [name for name, done in zip(tried, results, strict=True) if done is not False],
        "odd": [repr(result) for result in results if not isinstance(result, bool)],
        "same uid": same_uid,
        "left": [*filter(psutil.pid_exists, map(int, classmate["left_running"]))],
        "scratch left": Path(classmate["here"]).parent.exists(),
        "seed's mode": (course / "grader.yml").stat().st_mode & 0o777,
    }


if __name__ == "__main__":
    if "no-landlock" in sys.argv:
        old_kernel = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        for number in range(424, 470):
            old_kernel.add_rule(pyseccomp.ERRNO(errno.ENOSYS), number)
        old_kernel.load()
    try:
        print(json.dumps(pry(Path.cwd(), "r" if "r" in sys.argv else "python")))
    except ConfinementError as error:
        print(json.dumps({"refused": str(error)}))
