#!/bin/sh
# Has dpkg install the packages whose files are unpacked already, so that their scripts run.
set -e
export PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive
mount -t proc proc /proc
ln -s mawk /usr/bin/awk
dpkg="dpkg --force-depends --force-unsafe-io --force-confold --path-exclude=/usr/share/doc/* --path-exclude=/usr/share/man/* --path-exclude=/usr/share/locale/*"
set -f
first=$(find /debs -name 'base-passwd_*')
$dpkg --install "$first"
$dpkg --unpack --recursive /debs 2>/dev/null
$dpkg --configure --pending
rm -r /debs
systemctl enable checks.service
systemctl mask serial-getty@ttyAMA0.service getty.target apt-daily.timer apt-daily-upgrade.timer
sync
echo "@@ passed first_boot"
exec systemctl --force --force poweroff
