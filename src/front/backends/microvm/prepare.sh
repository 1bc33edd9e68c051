#!/bin/sh
# Fills the current directory with what a guest boots from, and prints the kernel's release.
# $1 is a kernel image or a Debian package. Without it, an installed kernel is used if one is fit,
# or else the distribution's is downloaded. Nothing is installed, and root is not needed.
set -eu
umask 022
PATH=$PATH:/usr/sbin:/sbin
needed='virtio_mmio virtio_console virtio_blk 9pnet_virtio 9p overlay crc32c_generic ext4'

stop() {
    echo "$*" >&2
    exit 1
}

need() {
    command -v "$1" > /dev/null || stop "the microVM needs $1; install the package $2"
}

# An unsigned little-endian number from a file: its offset, and its size in bytes.
number_at() {
    od -An -t "u$3" -j "$2" -N "$3" "$1" | tr -d ' '
}

decompress() {
    case $(od -An -t x1 -N 2 "$1" | tr -d ' ') in
    fd37) need xz xz-utils && xz -dc --single-stream < "$1" ;;
    28b5) need zstd zstd && zstd -dcq < "$1" ;;
    1f8b) gzip -dc < "$1" ;;
    0221) need lz4 lz4 && lz4 -dc < "$1" ;;
    *) cat "$1" ;;
    esac
}

is_elf() {
    [ "$(od -An -t x1 -N 4 "$1" | tr -d ' ')" = 7f454c46 ]
}

# The packages that hold a kernel are what the distribution's metapackage depends on.
download() {
    command -v apt-get > /dev/null ||
        stop 'no kernel with 9p was found in /boot; name one with --kernel'
    names=$(apt-cache depends linux-image-amd64 linux-image-virtual 2> /dev/null |
        sed -n 's/^ *Depends: \(linux-image-[0-9].*\)/\1/p' | head -n 1)
    [ -n "$names" ] || stop "apt knows no kernel; run 'apt-get update', or name one with --kernel"
    names="$names $(apt-cache depends "$names" |
        sed -n 's/^ *Depends: \(linux-\(modules\|binary\|base\)-[0-9].*\)/\1/p')"
    # shellcheck disable=SC2086 # a list of names
    (cd work && apt-get download -qq $names >&2)
}

unpack() {
    need dpkg-deb dpkg
    for package; do
        dpkg-deb -x "$package" work/root
    done
    kernel=$(find work/root -type f -name 'vmlinuz*' | head -n 1)
    [ -n "$kernel" ] || stop "there is no kernel in $*"
}

# Sets $release and $tree, the directory of the kernel's modules.
find_modules() {
    top=$(dirname "$1")
    release=$(basename "$1")
    release=${release#*-}
    for tree in "$top/../lib/modules/$release" "$top/../usr/lib/modules/$release" "$top" \
        "/lib/modules/$release"; do
        [ ! -e "$tree/modules.builtin" ] || return 0
    done
    return 1
}

module_file() {
    find "$tree/" -name "$(echo "$1" | sed 's/[-_]/[-_]/g').ko*" | head -n 1
}

installed_kernel() {
    for candidate in $(find /boot -name 'vmlinuz-*' -readable 2> /dev/null | sort -rV); do
        if find_modules "$candidate" && [ -n "$(module_file 9p)" ]; then
            echo "$candidate"
            return
        fi
    done
}

# Copies a module after those that it depends on, under a name that sorts in that order.
add_module() (
    name=$(echo "$1" | tr - _)
    if [ -e "work/$name" ] || tr - _ < "$tree/modules.builtin" | grep -q "/$name\.ko$"; then
        return
    fi
    file=$(module_file "$name")
    # Newer kernels have no such module.
    [ -n "$file" ] || [ "$name" != crc32c_generic ] || return 0
    [ -n "$file" ] || stop "kernel $release has no module $name; use the generic kernel"
    decompress "$file" > "work/$name"
    for other in $(tr '\0' '\n' < "work/$name" | sed -n 's/^depends=//p' | tr , ' '); do
        add_module "$other"
    done
    # Checking a module's type information and signature takes seconds under emulation.
    objcopy --strip-debug -R .BTF "work/$name" 2> /dev/null || true
    cp "work/$name" "modules/$((100 + $(find modules -type f | wc -l)))-$name"
)

# An uncompressed kernel boots three times as fast under emulation.
extract_kernel() {
    if ! is_elf "$kernel"; then
        [ "$(number_at "$kernel" 514 4)" = 1400005704 ] || stop "$kernel is not an x86 Linux kernel"
        start=$((($(number_at "$kernel" 497 1) + 1) * 512 + $(number_at "$kernel" 584 4)))
        tail -c "+$((start + 1))" "$kernel" | head -c "$(number_at "$kernel" 588 4)" > work/payload
        kernel=work/payload
    fi
    # A decompressor may complain of the size that follows the payload.
    (decompress "$kernel") > vmlinux || true
    is_elf vmlinux || stop 'the kernel could not be decompressed'
}

[ "$(uname -m)" = x86_64 ] || stop "QEMU's microvm machine exists only for x86-64"
need qemu-system-x86_64 qemu-system-x86
need mke2fs e2fsprogs
mkdir work modules
kernel=${1:-$(installed_kernel)}
case $kernel in
'') download && unpack work/*.deb ;;
*.deb) unpack "$kernel" ;;
esac
[ -n "$kernel" ] || stop 'the kernel could not be downloaded; name one with --kernel'
find_modules "$kernel" || stop "the modules of $kernel are not in ../lib/modules/$release beside it"
for name in $needed; do
    add_module "$name"
done
extract_kernel
# Sparse: it takes about a megabyte.
truncate -s 32G disk
mke2fs -q -t ext4 -m 0 -O '^has_journal,^resize_inode,sparse_super2' \
    -E lazy_itable_init,nodiscard,num_backup_sb=0 disk
rm -rf work
echo "$release"
