#!/bin/bash
# install.sh install|uninstall BUILD BINARY...: both follow the one layout below.
set -euo pipefail
shopt -s nullglob globstar
umask 022

action=$1 build=$2
shift 2
# The prefix is written into the systemd units, which would read other characters as syntax.
if [[ ! ${PREFIX:-} =~ ^/[[:alnum:]/._+@~-]*$ ]]; then
    echo "PREFIX must be an absolute path of letters, digits and /._+@~-, not '$PREFIX'" >&2
    exit 2
fi
prefix=${PREFIX%/}
root=${DESTDIR:-}$prefix

# put MODE PATH COMMAND...: the file at PATH is what the command prints.
put() {
    local mode=$1 path=$root/$2
    shift 2
    if [ "$action" = uninstall ]; then
        rm -f "$path"
    else
        "$@" | install -D -m "$mode" /dev/stdin "$path"
    fi
}

# copy FROM TO FILE...: each file goes below TO as it lies below FROM.
copy() {
    local from=$1 to=$2 file
    for file in "${@:3}"; do
        [ -d "$file" ] ||
            put "$([ -x "$file" ] && echo 755 || echo 644)" "$to${file#"$from"}" cat "$file"
    done
}

copy "$build/" '' "$@"
copy man/ share/man/man1/ man/*.1
copy man/ share/man/man5/ man/*.5
copy '' share/doc/testcell/ README*.md docs/**
copy '' share/testcell/ policy/**
copy src/ share/testcell/ src/ci/**
copy src/slurm/ share/testcell/ src/slurm/*

completions=("$build/bin/testcell" completions)
for name in testcell testcell-run; do
    put 644 "share/bash-completion/completions/$name" "${completions[@]}" bash
    put 644 "share/fish/vendor_completions.d/$name.fish" "${completions[@]}" fish
done
put 644 "share/zsh/${ZSH_FOLDER:-site-functions}/_testcell" "${completions[@]}" zsh

for unit in src/systemd/*.{socket,service,slice}; do
    put 644 "lib/systemd/system/${unit##*/}" sed "s|@BINDIR@|$prefix/bin|g" "$unit"
done
for users in src/systemd/*.sysusers; do
    put 644 "lib/sysusers.d/$(basename "$users" .sysusers).conf" cat "$users"
done

if [ "$action" = uninstall ]; then
    for folder in "$root"/{libexec,share,share/doc}/testcell; do
        [ ! -d "$folder" ] || find "$folder" -type d -empty -delete
    done
fi
