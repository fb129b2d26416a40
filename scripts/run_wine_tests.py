"""`make test-windows`: runs the README's steps and the tests with Windows Python, under Wine.

Wine's C: drive, that Python and its packages are cached in ~/.cache/led-life/windows.
"""

import getpass
import os
import platform
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from host_sim.common.errors import UserError
from host_sim.hardware.pico_models import PICO
from host_sim.toolchain.image_cache import fetch_pinned_image

ROOT = Path(__file__).resolve().parents[1]
CACHE_DIRECTORY = Path.home() / ".cache/led-life/windows"
WINE_PREFIX = CACHE_DIRECTORY / "wine"
DRIVE_C = WINE_PREFIX / "drive_c"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()

# Wine 8 aborts on CopyFile2, and shutil has a fallback.
DISABLE_COPY_FILE_2_PATCH = b'\nvars(_winapi).pop("CopyFile2", None)\n'

# Contains a space, a non-ASCII letter that cp1252 has, and one that it lacks.
USER_DIRECTORY_NAME = "Zoë Łuk"

BAT_BLOCK_PATTERN = re.compile(r"^```bat\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXTRA_STEPS = [
    r'.venv\Scripts\pip install -e ".[emulator]"',
    r".venv\Scripts\pytest -m slow tests\windows",
    r".venv\Scripts\pytest tests\tui\test_program_screen.py -k renaming",
]

ENVIRONMENT = {
    "HOME": str(Path.home()),
    "PATH": os.environ["PATH"],
    "LANG": "C.UTF-8",  # for file names. Wine's locale is then English, with cp1252.
    "WINEPREFIX": str(WINE_PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # no downloads, no menu entries
    "WINEPATH": r"C:\Python",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": r"C:\wheels",
    "PIP_QUIET": "1",
    "PIP_COMPILE": "0",  # it takes minutes under Wine
    "PYTEST_DEBUG_TEMPROOT": rf"C:\{USER_DIRECTORY_NAME}\Temp",
    "PYTEST_ADDOPTS": "-ra " + os.environ.get("PYTEST_ADDOPTS", ""),
    "LED_LIFE_SPARE_DRIVE": "D:\\",
}


def main() -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit(
            f"The Wine tests need Linux on x86_64, not {sys.platform} on {platform.machine()}."
        )
    set_up_wine()
    set_up_python()
    download_wheels()
    copy_micropython_image()
    directory = copy_working_tree()
    start_wine()
    failed_steps = [
        step for step in [*read_readme_steps(), *EXTRA_STEPS] if not run_step(step, directory)
    ]
    if failed_steps:
        sys.exit("These steps failed under Wine:\n" + "\n".join(failed_steps))
    print("The README's steps and the tests passed with Windows' Python, under Wine.")


def require_program(program: str, hint: str) -> None:
    if not shutil.which(program):
        sys.exit(f"{program} is not on PATH. {hint}")


def set_up_wine() -> None:
    require_program(
        "wine", "On Debian or Ubuntu: sudo apt install --no-install-recommends wine wine64"
    )
    if not (WINE_PREFIX / "dosdevices/d:").exists():
        print(f"Setting up Wine in {CACHE_DIRECTORY}. This happens once.", flush=True)
        (CACHE_DIRECTORY / "drive_d").mkdir(parents=True, exist_ok=True)
        subprocess.run(["wine", "winecfg", "-v", "win10"], env=ENVIRONMENT, check=True)
        (WINE_PREFIX / "dosdevices/d:").unlink(missing_ok=True)
        (WINE_PREFIX / "dosdevices/d:").symlink_to(CACHE_DIRECTORY / "drive_d")


def set_up_python() -> None:
    python_directory = DRIVE_C / "Python"
    dll_path = python_directory / f"python{PYTHON_VERSION.replace('.', '')}.dll"
    if not (dll_path.exists() and (python_directory / "py.bat").exists()):
        require_program(
            "micromamba", "It fetches Windows' Python from conda-forge: see mamba.readthedocs.io."
        )
        shutil.rmtree(python_directory, ignore_errors=True)
        create_command = [
            "micromamba",
            "create",
            "-q",
            "-y",
            "-p",
            str(python_directory),
            "--platform",
            "win-64",
        ]
        channel_options = ["--override-channels", "-c", "conda-forge"]
        subprocess.run([*create_command, *channel_options, f"python={PYTHON_VERSION}"], check=True)
        # Wine would confuse lib with Lib.
        shutil.rmtree(python_directory / "lib", ignore_errors=True)
        # Replaces the `py` launcher, which only python.org's installer provides.
        (python_directory / "py.bat").write_text("@C:\\Python\\python.exe %*\n", newline="\r\n")
    shutil.copy(Path(__file__).parent / "wine_site/sitecustomize.py", python_directory / "Lib")
    # Not in sitecustomize.py, which pip replaces with its own while it builds a package.
    shutil_path = python_directory / "Lib/shutil.py"
    shutil_source = shutil_path.read_bytes().removesuffix(DISABLE_COPY_FILE_2_PATCH)
    shutil_path.write_bytes(shutil_source + DISABLE_COPY_FILE_2_PATCH)


def download_wheels() -> None:
    """Download the Windows wheels with the host's pip, which has the network configuration."""
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    extras = pyproject["project"]["optional-dependencies"]
    requirements = [*pyproject["project"]["dependencies"], *extras["test"], *extras["emulator"]]
    requirements += [*pyproject["build-system"]["requires"], "editables"]
    requirements += ["colorama", "cffi"]  # Windows-only dependencies, which pip on Linux skips
    # Strip the markers, which pip would evaluate for the host's Python.
    requirements = [line.partition(";")[0] for line in requirements]
    stamp_path = DRIVE_C / "wheels/requirements.txt"
    stamp_text = "\n".join([PYTHON_VERSION, *requirements])
    if stamp_path.exists() and stamp_path.read_text() == stamp_text:
        return
    print("Downloading the packages for Windows.", flush=True)
    download_command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--dest",
        str(stamp_path.parent),
    ]
    platform_options = [
        "--platform=win_amd64",
        f"--python-version={PYTHON_VERSION}",
        "--only-binary=:all:",
    ]
    subprocess.run([*download_command, *platform_options, *requirements], check=True)
    stamp_path.write_text(stamp_text)


def copy_micropython_image() -> None:
    cache_directory = DRIVE_C / "users" / getpass.getuser() / ".cache/led-life"
    cache_directory.mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(fetch_pinned_image(PICO), cache_directory)
    except UserError as error:
        print(f"The tests of flash on an emulated Pico will be skipped. {error}", flush=True)


def copy_working_tree() -> Path:
    """Copy the tracked and unignored files of the working tree to C:, and return the directory."""
    shutil.rmtree(DRIVE_C / USER_DIRECTORY_NAME, ignore_errors=True)
    (DRIVE_C / USER_DIRECTORY_NAME / "Temp").mkdir(parents=True)
    directory = DRIVE_C / USER_DIRECTORY_NAME / "LED Life"
    list_command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(list_command, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, directory / name)
    return directory


def start_wine() -> None:
    """Start Wine's services. If a step started them, they would keep its output pipe open."""
    subprocess.run(["wineserver", "-p10"], env=ENVIRONMENT)  # exits 10 s after its last client
    devnull = subprocess.DEVNULL
    subprocess.run(
        ["wine", "wineboot"], env=ENVIRONMENT, stdout=devnull, stderr=devnull, check=True
    )


def read_readme_steps() -> list[str]:
    blocks = BAT_BLOCK_PATTERN.findall((ROOT / "README.md").read_text(encoding="utf-8"))
    if not blocks:
        sys.exit("README.md has no ```bat block of steps for Windows.")
    # Skip flash, which would overwrite a real Pico if one were plugged in.
    lines = "".join(blocks).splitlines()
    return [line for line in lines if line and "led-life flash" not in line]


def run_step(step: str, directory: Path) -> bool:
    """Run the command line `step` in `directory` under Wine, and return whether it succeeded."""
    print(f"> {step}", flush=True)
    # Use a batch file, because Wine would change the quotes of an argument.
    (DRIVE_C / "step.bat").write_text(f"@call {step}\n@exit %errorlevel%\n", newline="\r\n")
    # Use pipes, because Python cannot start under Wine with a Linux file as its output.
    with subprocess.Popen(
        ["wine", "cmd", "/c", r"C:\step.bat"],
        cwd=directory,
        env=ENVIRONMENT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdin and process.stdout
        process.stdin.close()
        for line in process.stdout:
            print(line.decode("cp1252", "replace").rstrip(), flush=True)
    return process.returncode == 0


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"This setup command failed: {' '.join(error.cmd)}")
