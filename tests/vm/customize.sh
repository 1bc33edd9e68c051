#!/bin/sh
# Runs once, inside the guest's image, while guest.py builds it.
set -eu

mkdir /project
useradd --create-home --uid 1000 tester
echo guest > /etc/hostname
echo '127.0.0.1 localhost guest' > /etc/hosts
printf '%s\n' virtio_pci virtio_blk ext4 >> /etc/initramfs-tools/modules
update-initramfs -u
systemctl enable guest.service
# Each costs seconds under emulation, and no test needs it.
systemctl mask systemd-udevd.service systemd-udev-trigger.service systemd-binfmt.service \
    serial-getty@ttyS0.service getty@tty1.service getty-static.service timers.target
rm /tmp/customize.sh
