#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The package and a clone, on a throwaway Debian system. Compiling takes too long
# under emulation, so that system is set up in a container, and then booted.
# only by name: it builds the module three times. "make check-package" runs it.
# shellcheck source=tests/host/lib.bash
. "$(dirname "$0")/lib.bash"
# shellcheck source=scripts/image.sh
. "$top/scripts/image.sh"

need_tree trixie-packaging
need_layer kernel 6.12
need_layer kernel 7.3
# Beside the trees, to share their files. Nothing in /usr is ever changed in place.
system=$(mktemp -d "$cache/system.XXXXXX")
trap 'rm -rf "$scratch" "$system"' EXIT
root=$system/debian
old=$(ls "$(kernel_dir 6.12)/layer/lib/modules")
new=$(ls "$(kernel_dir 7.3)/layer/lib/modules")

# Root there has no power over the host's kernel, and sees none of its files. Every
# step runs each time, but ccache spares the compiler what it has seen before.
on_system()
{
	bwrap --unshare-all --uid 0 --gid 0 --die-with-parent --bind "$root" / --dev /dev \
		--proc /proc --tmpfs /tmp --ro-bind "$scratch" /mnt --chdir / --clearenv \
		--bind "$cache/ccache" /root/.ccache --setenv CCACHE_MAXSIZE 500M \
		--setenv PATH /usr/lib/ccache:/usr/bin:/usr/sbin --setenv HOME /root "$@"
}

make_system()
{
	mkdir -p "$root" "$cache/ccache"
	cp -al "$cache/trixie-packaging/usr" "$root"
	find "$cache/trixie-packaging" -mindepth 1 -maxdepth 1 ! -name usr -exec cp -a -t "$root" {} +
}

# install_kernel SERIES RELEASE: what its image's and headers' packages would do.
install_kernel()
{
	(cd "$cache/trixie" &&
	 cp -al --parents -t "$root" usr/{src,lib}/linux-*-"${2%-amd64}"* "usr/lib/modules/$2")
	cp "$(kernel_dir "$1")/layer/lib/modules/$2"/*.ko "$root/usr/lib/modules/$2"
	touch "$root/usr/lib/modules/$2"/modules.{order,builtin,builtin.modinfo}
	on_system depmod "$2"
	on_system run-parts --exit-on-error --arg="$2" /etc/kernel/postinst.d
}

# Print every path that names us, and every index of modules that does.
traces()
{
	on_system sh -c 'find /boot /etc /usr /var -name "*pmu[-_]extra*"
			 grep -ls pmu_extra /lib/modules/*/modules.*' || true
}

# built_for RELEASE
built_for()
{
	equal "DKMS has built it for $1" "$1" \
		"$(on_system modinfo -k "$1" -F vermagic pmu_extra | cut -d " " -f 1)"
	matches "and signed it" DKMS "$(on_system modinfo -k "$1" -F signer pmu_extra)"
}

install_package()
{
	check "the package builds" scripts/deb.sh "$scratch"
	silent "lintian has nothing to say" on_system sh -c \
		'lintian --allow-root --display-info --pedantic /mnt/*.changes'
	equal "it holds only source and documentation" "" \
		"$(dpkg-deb --fsys-tarfile "$scratch"/*.deb | tar -t |
			grep -vE '/$|^./usr/(src|share/doc)/pmu-extra')"
	install_kernel 6.12 "$old" >/dev/null
	check "it installs" on_system sh -c 'dpkg -i /mnt/*.deb'
	built_for "$old"
	check "a new kernel installs" install_kernel 7.3 "$new"
	built_for "$new"
	equal "the module has no alias to load it by" "" \
		"$(on_system modinfo -k "$new" -F alias pmu_extra)"
}

clone_make()
{
	on_system make -C /home/pmu-extra -j"$(nproc)" KDIR="/lib/modules/$new/build" "$@"
}

# From a repository of the files as they are now, committed or not.
build_clone()
{
	mkdir "$scratch/origin"
	project_files . | xargs cp --parents -t "$scratch/origin"
	git -C "$scratch/origin" init -q
	git -C "$scratch/origin" add -A
	git -C "$scratch/origin" -c user.name=test -c user.email=test@example.org \
		-c commit.gpgSign=false commit -qm test
	check "git clones it" on_system git clone file:///mnt/origin /home/pmu-extra
	check "the clone builds" clone_make modules selftest-programs
}

# The guest needs neither the old kernel, nor the packaging tools, nor most of the compiler.
pack_system()
{
	(cd "$system" && find debian) |
		grep -vE "${old%%+*}|/usr/share/|lto(1|-dump)|/(perl|gconv|git-core|python3[.0-9]*)/" |
		in_tree trixie --chdir "$system" cpio --quiet -o -H newc -R 0:0 >"$scratch/debian.cpio"
}

# boot MACHINE TEST...
boot()
{
	scripts/guest.sh "machine=$1" kernel=7.3 memory=2G "layer=$scratch/debian.cpio" \
		"log=$out/debian-$1.console" -- "
		mount --bind /debian /debian
		for dir in proc sys dev; do mount --rbind /\$dir /debian/\$dir; done
		cp -r /tests /scripts /debian && cp -r /usr/local/bin /debian/usr/local
		MODULE=/home/pmu-extra/pmu_extra.ko MACHINE=$1 PATH=\$PATH:/usr/sbin \\
			chroot /debian /tests/run ${*:2}" || fail "$1 ends cleanly" "status $?"
}

remove_package()
{
	check "the package is removed" on_system dpkg --remove pmu-extra-dkms
	equal "and leaves nothing behind" "" "$(traces)"
}

install_clone()
{
	local staged="/home/it's staged" file=lib/modules/$new/updates/pmu_extra.ko

	check "make install takes DESTDIR" clone_make install DESTDIR="$staged"
	equal "and puts the module there" "$file" "$(find "$root$staged" -type f -printf %P)"
	equal "and nowhere else" "" "$(traces)"
	check "make uninstall takes it too" clone_make uninstall DESTDIR="$staged"
	equal "and leaves it empty" "" "$(ls -A "$root$staged")"

	check "make install works without it" clone_make install
	matches "and modprobe finds the module" "/updates/pmu_extra.ko" \
		"$(on_system modprobe -S "$new" --show-depends pmu_extra)"
	check "make uninstall works" clone_make uninstall
	equal "and leaves nothing behind" "" "$(traces)"
	equal "the clone is still clean" "" "$(on_system git -C /home/pmu-extra status --short)"
}

make_system
install_package
build_clone
pack_system
remove_package
install_clone
boot snb-ep ship/debian/{package,clone}.sh
boot zen4 ship/debian/{package,clone,selftest}.sh
