#!/bin/bash
# Installs the referee as a service on 64-bit Raspberry Pi OS. DESTDIR puts its files under another root.
set -euo pipefail
umask 022

NAME=table-referee
HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
ROOT=${DESTDIR:-}
PROGRAMS=$ROOT/opt/$NAME
SETTINGS=$ROOT/etc/$NAME/settings.toml
STATE=$ROOT/var/lib/$NAME
GAMES_BEFORE=$STATE/games-before
UNIT=$ROOT/etc/systemd/system/$NAME.service
COMMAND=$ROOT/usr/local/bin/referee
# apt's picamera2 is built for apt's Python, whichever other one comes first on the path.
PYTHON=$ROOT/usr/bin/python3
PACKAGES=(python3-picamera2 python3-numpy python3-venv espeak-ng alsa-utils avahi-daemon sudo)

usage() {
    cat <<END
sudo $0                install, or upgrade to this copy
sudo $0 --uninstall    remove the program; keep settings, calibrations and games
sudo $0 --purge        remove those too
$0 --environment DIR   only build the Python environment, in a new folder
END
}

say() { printf '%s\n' "$*" >&2; }

refuse() {
    say "$*"
    exit 2
}

release() { sed -n 's/^VERSION_CODENAME=//p' "$ROOT/etc/os-release" | tr -d '"'; }

need_root() { [ "$(id -u)" = 0 ] || refuse "This changes the system; run it again with sudo."; }

check_system() {
    case $(release) in
    bookworm | trixie) ;;
    *) refuse "This system is not Bookworm or Trixie; write the current 64-bit Raspberry Pi OS to the card." ;;
    esac
    # uname would not do: the 32-bit system runs on a 64-bit kernel.
    [ "$(dpkg --print-architecture)" = arm64 ] ||
        refuse "This system is not arm64; write the 64-bit Raspberry Pi OS to the card."
}

install_packages() {
    say "Installing the system's packages."
    apt-get update || say "The package lists could not be refreshed; going on with the old ones."
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${PACKAGES[@]}" ||
        refuse "apt could not install its packages; check the network, then run this again."
}

# picamera2 and its compiled parts come from apt and work only with apt's numpy, so every wheel is chosen to fit it.
build_environment() {
    local folder=$1 numpy
    say "Building the Python environment in $folder."
    numpy=$("$PYTHON" -I -c 'import numpy; print(numpy.__version__)')
    "$PYTHON" -I -m venv --system-site-packages "$folder"
    echo "numpy==$numpy" >"$folder/constraints.txt"
    if [ "$(release)" = bookworm ]; then
        cat "$HERE/bookworm-constraints.txt" >>"$folder/constraints.txt"
    fi
    # Eager, so that an old library from apt is not used merely because it is there.
    "$folder/bin/python" -I -m pip install --disable-pip-version-check --no-cache-dir --no-warn-conflicts \
        --only-binary :all: --upgrade --upgrade-strategy eager --constraint "$folder/constraints.txt" "$HERE/.." >&2 ||
        refuse "pip could not install the referee; check the network and the free space, then run this again."
    "$folder/bin/python" -I -c '
import sys, av, cv2, numpy, scipy.ndimage
sys.exit(numpy.__file__.startswith(sys.prefix + "/"))' ||
        refuse "The libraries do not work with apt's numpy; run sudo apt full-upgrade, then this again."
}

# A Pi's card vc4hdmi0 plays through the port HDMI-A-1, and vc4hdmi1 through HDMI-A-2. It cannot with no screen there.
is_unplugged_hdmi() {
    [[ $1 == vc4hdmi* ]] || return 1
    local port=${1#vc4hdmi}
    ! grep -qsx connected "$ROOT"/sys/class/drm/card*-HDMI-A-$((${port:-0} + 1))/status
}

# The first of: a USB loudspeaker, the headphone socket, another card that can play now, an empty HDMI port.
# A card's sysdefault converts to whatever it takes; plughw cannot make the samples of a Pi's HDMI.
loudspeaker() {
    local card id usb="" socket="" other="" unplugged=""
    for card in "$ROOT"/proc/asound/card[0-9]*; do
        compgen -G "$card/pcm*p" >/dev/null || continue
        id=$(<"$card/id")
        if [ -e "$card/usbid" ]; then
            usb=${usb:-$id}
        elif [ "$id" = Headphones ]; then
            socket=$id
        elif is_unplugged_hdmi "$id"; then
            unplugged=${unplugged:-$id}
        else
            other=${other:-$id}
        fi
    done
    id=${usb:-${socket:-${other:-$unplugged}}}
    echo "${id:+sysdefault:CARD=$id}"
}

write_first_settings() {
    [ ! -e "$SETTINGS" ] || return 0
    mkdir -p "$(dirname "$SETTINGS")"
    sed "s|^device = \"\"|device = \"$(loudspeaker)\"|" "$HERE/settings.toml" >"$SETTINGS"
}

check_settings() {
    REFEREE_SETTINGS=$SETTINGS "$1/bin/python" -I -c '
import sys
from referee.errors import RefereeError
from referee.settings import load_settings
try:
    load_settings()
except RefereeError as error:
    sys.exit(str(error))' || refuse "Put the settings right, then run this again."
}

add_user() {
    getent passwd $NAME >/dev/null ||
        useradd --system --user-group --home-dir /var/lib/$NAME --no-create-home --shell /usr/sbin/nologin $NAME
    usermod --append --groups video,audio $NAME
}

# A new version may convert the games as it starts, after which the earlier one could not open them.
copy_games() {
    [ -e "$STATE/games.sqlite" ] || return 0
    systemctl stop $NAME || true
    rm -rf "$GAMES_BEFORE"
    mkdir -m 700 "$GAMES_BEFORE" &&
        find "$STATE" -maxdepth 1 \( -name 'games.sqlite*' -o -name party.json \) -exec cp -a -t "$GAMES_BEFORE" {} + &&
        return
    rm -rf "$GAMES_BEFORE"
    systemctl start $NAME || true
    refuse "The games could not be copied; free some space, then run this again."
}

restore_games() {
    [ -d "$GAMES_BEFORE" ] || return 0
    systemctl stop $NAME || true
    rm -f "$STATE"/games.sqlite-*
    mv -t "$STATE" "$GAMES_BEFORE"/*
    rmdir "$GAMES_BEFORE"
}

# Makes the new environment the running one. If it does not start, the one before it takes over again.
# A Pi is switched off by pulling its plug, so each step is on the card before the next relies on it.
switch_to() {
    local new=$1 old
    old=$(readlink "$PROGRAMS/current" || true)
    copy_games
    sync -f "$PROGRAMS"
    ln -sfn "$(basename "$new")" "$PROGRAMS/current"
    say "Starting the service."
    systemctl daemon-reload
    systemctl enable $NAME
    if systemctl restart $NAME; then
        rm -rf "$GAMES_BEFORE"
        sync -f "$PROGRAMS"
        return
    fi
    restore_games
    if [ -n "$old" ]; then
        ln -sfn "$old" "$PROGRAMS/current"
        systemctl restart $NAME || true
    fi
    refuse "The service did not start${old:+, so the earlier version is back}; read why with: journalctl -u $NAME -e"
}

remove_unused_environments() {
    local folder
    for folder in "$PROGRAMS"/environment-*; do
        [ "$folder" -ef "$PROGRAMS/current" ] || rm -rf "$folder"
    done
}

# The new environment is built beside the running one, so a failed upgrade leaves the referee playing.
install_service() {
    local new
    need_root
    check_system
    install_packages
    mkdir -p "$PROGRAMS"
    trap remove_unused_environments EXIT
    new=$(mktemp -d "$PROGRAMS/environment-XXXXXX")
    chmod 755 "$new"
    build_environment "$new"
    "$new/bin/python" -I -c 'import picamera2' 2>/dev/null ||
        say "picamera2 does not load, so only a webcam will work; referee doctor says more."
    write_first_settings
    check_settings "$new"
    add_user
    install -D -m 644 "$HERE/$NAME.service" "$UNIT"
    install -D -m 755 "$HERE/referee" "$COMMAND"
    switch_to "$new"
    say "The referee is running, and starts with the Pi. Open this on a phone to set up the table:"
    "$COMMAND" link
}

uninstall() {
    need_root
    if [ -e "$UNIT" ]; then
        systemctl disable --now $NAME
        rm "$UNIT"
        systemctl daemon-reload
    fi
    rm -rf "$PROGRAMS" "$COMMAND"
}

purge() {
    uninstall
    rm -rf "$(dirname "$SETTINGS")" "$STATE"
    if getent passwd $NAME >/dev/null; then
        userdel $NAME
    fi
}

case "${1:-}:$#" in
:0) install_service ;;
--uninstall:1)
    uninstall
    say "The referee is removed. Its settings and games stay in $SETTINGS and $STATE; --purge removes them."
    ;;
--purge:1)
    purge
    say "The referee is removed, with its settings, calibrations and games."
    ;;
--environment:2)
    [ ! -e "$2" ] || refuse "$2 exists already; name a new folder."
    build_environment "$2"
    ;;
--help:1 | -h:1) usage ;;
*) refuse "$(usage)" ;;
esac
