#!/bin/busybox sh
# shellcheck shell=dash
# The initrd: mounts the disk, and the host's folder as /mnt.
for module in /modules/*; do busybox insmod "$module"; done
busybox mkdir -p /dev /disk
busybox mount -t devtmpfs dev /dev
busybox mount -t ext4 /dev/vda /disk
busybox mount -t 9p -o ro,trans=virtio,msize=512000,cache=loose shared /disk/mnt
busybox mount --move /dev /disk/dev
[ -d /disk/debs ] && exec busybox switch_root /disk /bin/sh /mnt/guest/first-boot.sh
exec busybox switch_root /disk /sbin/init
