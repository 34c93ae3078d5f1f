"""Fetches Debian's arm64 packages and the aarch64 wheels, from wherever this computer's apt and pip fetch theirs."""

import re
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path
from zipfile import ZipFile

# Bookworm's own Python, whose bytecode the guest's can read.
PYTHON = "/usr/bin/python3"
SYSTEM = ["?essential", "apt", "usr-is-merged", "mawk", "systemd-sysv", "udev", "dbus", "kmod", "tzdata"]
# Raspberry Pi OS's picamera2 brings this old Pillow with it, and the installer must not settle for that.
OLD_LIBRARIES = ["python3-pil"]
TOOLS = ["v4l-utils"]
PLATFORMS = ["manylinux2014_aarch64", *(f"manylinux_2_{minor}_aarch64" for minor in range(17, 37))]


def run(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, **options)


def unpack(deb, root):
    files = run("dpkg-deb", "--fsys-tarfile", deb, stdout=subprocess.PIPE).stdout
    run("tar", "-x", "--keep-directory-symlink", "-C", root, input=files)


def installer_packages(checkout):
    """Without picamera2, which Debian does not have."""
    names = re.search(r"^PACKAGES=\((.*)\)$", (checkout / "systemd/install.sh").read_text(), re.MULTILINE)[1]
    return [name for name in names.split() if name != "python3-picamera2"]


def fetch_debs(checkout, folder):
    """Returns the packages to install, the kernel's, and busybox's. Nothing of this computer's apt is changed."""
    for needed in ("lists/partial", "archives/partial"):
        (folder / needed).mkdir(parents=True, exist_ok=True)
    (folder / "status").touch()
    options = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "APT::Install-Recommends": "false",
        "Dir::State": folder,
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder,
    }
    (folder / "apt.conf").write_text(
        "#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n#clear APT::Architectures;\n"
        + "".join(f'{name} "{value}";\n' for name, value in options.items())
    )
    apt = ["-qq", "-c", folder / "apt.conf"]
    run("apt-get", *apt, "update")
    run("apt-get", *apt, "install", "--download-only", *SYSTEM, *OLD_LIBRARIES, *TOOLS, *installer_packages(checkout))
    depends = run("apt-cache", *apt, "depends", "linux-image-arm64", capture_output=True, text=True).stdout
    kernel = re.search(r"Depends: (linux-image-\S+)", depends)[1]
    run("apt-get", *apt, "download", kernel, "busybox-static", cwd=folder)
    debs = [*sorted(folder.glob("archives/*.deb")), _empty_picamera2(folder)]
    return debs, next(folder.glob(f"{kernel}_*.deb")), next(folder.glob("busybox-static_*.deb"))


def _empty_picamera2(folder):
    control = folder / "picamera2/DEBIAN/control"
    control.parent.mkdir(parents=True, exist_ok=True)
    control.write_text(
        "Package: python3-picamera2\nVersion: 0\nArchitecture: all\nMaintainer: none\nDescription: An empty stand-in\n"
    )
    run("dpkg-deb", "--root-owner-group", "--build", folder / "picamera2", folder / "picamera2.deb")
    return folder / "picamera2.deb"


def fetch_wheels(checkout, folder):
    project = tomllib.loads((checkout / "pyproject.toml").read_text())
    wanted = [*project["project"]["dependencies"], *project["build-system"]["requires"], "numpy==1.24.2"]
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        run(
            *(PYTHON, "-m", "pip", "download", "--quiet", "--only-binary=:all:", "--dest", scratch),
            *(f"--platform={platform}" for platform in PLATFORMS),
            *("--constraint", checkout / "systemd/bookworm-constraints.txt", *wanted),
        )
        for wheel in Path(scratch).glob("*.whl"):
            if not (folder / wheel.name).exists():
                shutil.move(_ready_to_copy(wheel), folder / wheel.name)


def _ready_to_copy(wheel):
    """The same wheel with its bytecode and no compression, which spares the emulator ten minutes an installation."""
    tree, ready = wheel.with_suffix(".tree"), wheel.with_suffix(".ready")
    with ZipFile(wheel) as packed, ZipFile(ready, "w") as plain:
        packed.extractall(tree)
        run(PYTHON, "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", "-x", "/tests/", tree)
        for entry in packed.infolist():
            plain.writestr(entry, (tree / entry.filename).read_bytes() if entry.file_size else b"", compress_type=0)
        for bytecode in tree.rglob("*.pyc"):
            plain.write(bytecode, bytecode.relative_to(tree))
    return ready
