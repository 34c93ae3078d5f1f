"""Installs the referee on an emulated arm64 Debian, and checks the service there. Run by hand, on Debian Bookworm."""
