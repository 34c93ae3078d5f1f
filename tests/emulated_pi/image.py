"""Makes the kernel, the initrd and a disk with Debian unpacked on it. Its first boot configures the packages."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.emulated_pi.packages import fetch_debs, run, unpack

GUEST = Path(__file__).parent / "guest"
BOOT_MODULES = ["virtio_mmio", "virtio_blk", "crc32c_generic", "ext4", "9pnet_virtio", "9p"]
FILES = {
    "etc/hostname": "referee\n",
    "etc/hosts": "127.0.0.1 localhost referee\n",
    "etc/fstab": "/dev/vda / ext4 defaults,noatime 0 0\n",
    "etc/pip.conf": "[global]\nno-index = true\nfind-links = /mnt/wheels\ncompile = false\n",
    "etc/modules-load.d/table.conf": "vivid\nsnd-aloop\n",
    # One webcam and nothing else; one cable from the sound card's output to its input.
    "etc/modprobe.d/table.conf": "options vivid node_types=0x1 num_inputs=1 input_types=0\n"
    "options snd-aloop pcm_substreams=1\n",
}


def build(checkout, work, disk):
    debs, kernel, busybox = fetch_debs(checkout, work / "apt")
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        root = Path(scratch, "root")
        for merged in ("bin", "sbin", "lib"):
            (root / "usr" / merged).mkdir(parents=True)
            (root / merged).symlink_to(f"usr/{merged}")
        (root / "debs").mkdir()
        for deb in debs:
            unpack(deb, root)
            shutil.copy(deb, root / "debs")
        unpack(kernel, root)
        for name, text in FILES.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text)
        (root / "mnt").mkdir()
        shutil.copy(GUEST / "checks.service", root / "etc/systemd/system")
        shutil.move(next(root.glob("boot/vmlinuz-*")), work / "kernel")
        _make_initrd(root, busybox, Path(scratch, "initrd"), work / "initrd")
        run("fakeroot", "/sbin/mke2fs", "-q", "-F", "-t", "ext4", "-E", "lazy_itable_init=0", "-d", root, disk, "5G")


def _make_initrd(root, busybox, tree, initrd):
    version = next(root.glob("lib/modules/*")).name
    run("/sbin/depmod", "-b", root, version)
    modprobe = ["/sbin/modprobe", "-d", root, "-S", version, "--show-depends", "-a", *BOOT_MODULES]
    lines = run(*modprobe, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    (tree / "modules").mkdir(parents=True)
    for order, module in enumerate(dict.fromkeys(line.split()[1] for line in lines if line.startswith("insmod"))):
        shutil.copy(module, tree / f"modules/{order:02}.ko")
    unpack(busybox, tree)
    shutil.copy(GUEST / "init.sh", tree / "init")
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    run("cpio", "--quiet", "-o", "-H", "newc", "-O", initrd, input=names, text=True, cwd=tree)
