"""Stands in for a program that the suite or make starts. Usage: suite_mock.py NAME [WORD...]

Every call is appended to $MOCK/calls. The environment scripts the machine: MOCK_CARDS is a list of
names or `broken`, and MOCK_FAULT is `BINARY:` and one of `wrong`, `usage`, `crash`, `hang`
and `full`. MOCK_OFFERED lists the architectures of nvcc.
"""

import json
import os
import resource
import signal
import sys
import time

NAME, *WORDS = sys.argv[1:]
ROLES = {"blur": ["cpu", "tuned", "cupy"], "gray": ["cpu", "tuned"], "device": ["probe"]}


def value(flag):
    for at, word in enumerate(WORDS):
        if word == flag:
            return WORDS[at + 1]
        if word.startswith(flag + "="):
            return word.partition("=")[2]
    return None


def write(path, data):
    with open(path, "wb") as file:
        file.write(data)


def refuse(message, status):
    print(f"{NAME}: {message}", file=sys.stderr)
    sys.exit(status)


def print_cards():
    cards = os.environ.get("MOCK_CARDS", "")
    if cards == "broken":
        refuse("the driver is too old", 1)
    if not cards:
        refuse("no driver is installed", 0)
    for index, card in enumerate(cards.split(",")):
        print(f"{index}\t{card}")


def describe():
    """A variant's name is its role here, and only a user's blur answers to --yours."""
    operations = []
    for command, roles in ROLES.items():
        name = "copy" if command == "device" else command
        planned = [role for role in roles if value("--variant") in (None, role)]
        if "--yours" in WORDS:
            planned = ["user"] if name == "blur" and os.environ.get("MOCK_USER") else []
        if value("--op") not in (None, name) or value("--radius") == "999":
            planned = []
        probe = command == "device"
        operations.append({"name": name, "command": command, "probe": probe, "planned": planned})
    given = [word.partition("=")[0] for word in WORDS if word.startswith("--")]
    print(json.dumps({"given": given, "cases": 2, "operations": operations}))


def misbehave():
    binary, _, fault = os.environ.get("MOCK_FAULT", "").partition(":")
    if f"pixbench-{binary}" != NAME:
        return
    if fault == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "hang":
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        print("hanging", flush=True)
        time.sleep(120)
    if fault == "wrong":
        write(os.path.join(value("--diagnosis"), "difference.png"), b"")
    if fault == "full":  # From here on the suite can write to no file either.
        resource.prlimit(os.getppid(), resource.RLIMIT_FSIZE, (2048, 2048))
    refuse(fault, 2 if fault in ("usage", "full") else 1)


def pixbench():
    image = value("--input")
    if "--cards" in WORDS:
        print_cards()
    elif image and not os.path.exists(image):
        refuse(f"cannot open {image}", 2)
    elif "--describe" in WORDS:
        describe()
    elif value("--previews"):
        os.mkdir(value("--previews"))
    else:
        if value("--csv") and not os.environ.get("MOCK_NO_ROWS"):
            os.makedirs(os.path.dirname(value("--csv")), exist_ok=True)
            rows = os.environ.get("MOCK_ROWS") or f"run\r\n{os.environ.get('MOCK_RUN', '')}\r\n"
            write(value("--csv"), rows.encode())
        misbehave()


def plot():
    os.makedirs(WORDS[1], exist_ok=True)
    write(os.path.join(WORDS[1], "index.html"), os.environ.get("MOCK_RUN", "").encode())
    print("report")


def sanitizer():
    hazards = os.environ.get("MOCK_WARNINGS", "0")
    racecheck = f"RACECHECK SUMMARY: {hazards} hazards displayed (0 errors, {hazards} warnings)"
    print("=========", racecheck if value("--tool") == "racecheck" else "ERROR SUMMARY: 0 errors")
    sys.stdout.flush()
    command = WORDS[WORDS.index("--error-exitcode") + 2 :]
    os.execvp(command[0], command)


def nvcc():
    """Compiles the file as C."""
    if "--version" in WORDS:
        release = os.environ.get("MOCK_RELEASE", "12.4")
        print(f"Cuda compilation tools, release {release}, V{release}.1")
    elif "--list-gpu-code" in WORDS:
        offered = os.environ.get("MOCK_OFFERED", "50 60 75 80 90").split()
        print(*(f"sm_{number}" for number in offered), sep="\n")
    else:
        includes = [word for word in WORDS if word.startswith("-I")]
        os.execvp(
            "cc",
            [
                "cc",
                "-fPIC",
                "-x",
                "c",
                *includes,
                *WORDS[WORDS.index("-MMD" if "-MMD" in WORDS else "-c") :],
            ],
        )


def sbatch():
    if value("--gres") == "gpu:absent:1":
        refuse("Requested node configuration is not available", 1)
    print(f"{os.getpid()};cluster")


def apt_get():
    """Fixes the headers that a test has broken."""
    if os.environ.get("MOCK_OFFLINE") or os.environ.get("MOCK_UNKNOWN") in WORDS:
        refuse("cannot fetch", 100)
    if "libpng-dev" in WORDS:
        write(os.path.join(os.environ["MOCK"], "include", "png.h"), b"")


with open(os.path.join(os.environ["MOCK"], "calls"), "a") as calls:
    calls.write(json.dumps({"name": NAME, "words": WORDS, "pid": os.getpid()}) + "\n")
PROGRAMS = {
    **dict.fromkeys(("pixbench", *(f"pixbench-{name}" for name in ROLES)), pixbench),
    "plot": plot,
    "compute-sanitizer": sanitizer,
    "nvcc": nvcc,
    "nvidia-smi": lambda: print(os.environ.get("MOCK_CAPABILITIES", "")),
    "sbatch": sbatch,
    "apt-get": apt_get,
    "sudo": lambda: os.execvp(WORDS[0], WORDS),
}
PROGRAMS.get(NAME, lambda: None)()
