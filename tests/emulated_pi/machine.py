"""Boots a disk in QEMU, with no network, and follows its console."""

import subprocess

from tests.emulated_pi.packages import run


def overlay(below, disk):
    """A disk that starts as a copy of `below` and leaves it unchanged."""
    form = "raw" if below.suffix == ".raw" else "qcow2"
    run("qemu-img", "create", "-q", "-f", "qcow2", "-F", form, "-b", below, disk)
    return disk


def boot(work, disk, checks):
    """Returns the checks that passed. The guest switches itself off, or asks for the power to be cut."""
    command = [
        *("qemu-system-aarch64", "-machine", "virt", "-cpu", "cortex-a72", "-m", "2G", "-nic", "none"),
        # The guest's clock counts a nanosecond an instruction, so its timeouts do not depend on this computer's speed.
        *("-icount", "shift=0", "-display", "none", "-serial", "stdio", "-no-reboot"),
        *("-kernel", work / "kernel", "-initrd", work / "initrd"),
        *("-append", f"console=ttyAMA0 quiet panic=-1 checks={','.join(checks)}"),
        *("-drive", f"if=none,id=card,file={disk}", "-device", "virtio-blk-device,drive=card"),
        *("-fsdev", f"local,id=shared,path={work / 'shared'},security_model=none,readonly=on"),
        *("-device", "virtio-9p-device,fsdev=shared,mount_tag=shared"),
    ]
    passed = []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, errors="replace") as qemu:
        try:
            for line in qemu.stdout:
                print(line, end="", flush=True)
                if line.startswith("@@ passed "):
                    passed.append(line.split()[2])
                if line.startswith("@@ cut the power"):
                    break
        finally:
            qemu.kill()
    return passed
