#!/bin/bash
# deb.sh VERSION BUILD BINARY...: packs a finished build as BUILD/testcell_VERSION_ARCH.deb.
set -euo pipefail
umask 022

version=$1 build=$2
shift 2
templates=src/packaging/debian
architecture=$(dpkg --print-architecture)
package=$build/testcell_${version}_$architecture.deb
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/debian/testcell

PREFIX=/usr DESTDIR=$tree ZSH_FOLDER=vendor-completions src/packaging/install.sh install "$build" "$@"
programs=("${@/#"$build"/$tree/usr}")
strip --remove-section=.comment "${programs[@]}"
gzip -9n "$tree"/usr/share/man/man?/*
install -m 644 docs/NOTICE "$tree/usr/share/doc/testcell/copyright"
install -D -t "$tree/DEBIAN" $templates/{postinst,prerm,postrm}

# dpkg-shlibdeps insists on running in a source package.
touch "$scratch/debian/control"
libraries=$(cd "$scratch" && dpkg-shlibdeps -O "${programs[@]}")
control=$(< $templates/control)
control=${control/@VERSION@/$version}
control=${control/@ARCHITECTURE@/$architecture}
control=${control/@MAINTAINER@/"${DEBFULLNAME:-Local build} <${DEBEMAIL:-root@localhost}>"}
control=${control/@SIZE@/$(du -sk --apparent-size "$tree/usr" | cut -f 1)}
echo "${control/@LIBRARIES@/${libraries#shlibs:Depends=}}" > "$tree/DEBIAN/control"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum > DEBIAN/md5sums)

dpkg-deb --root-owner-group -Zgzip -z6 --build "$tree" "$package" > /dev/null
echo "$package"
