# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Debian trees, kernels and source packages, unpacked into the cache. Nothing
# but mmdebstrap and bubblewrap is ever installed on the host.

declare -A tree_packages=(
	[bookworm]="gcc libc6-dev make libelf1 linux-perf kmod pahole"
	[trixie]="gcc libc6-dev make libelf1t64 linux-perf kmod pahole busybox-static cpio
		  zstd xz-utils patch meson ninja-build pkgconf python3-venv python3-wheel
		  python3-setuptools libglib2.0-dev zlib1g-dev libfdt-dev seabios
		  qemu-system-data sparse coccinelle shellcheck perl libpfm4-dev git
		  flex bison bc libelf-dev libssl-dev python3-docutils"
	[trixie-packaging]="dkms dh-dkms debhelper lintian gcc libc6-dev make libelf1t64 pahole
			    openssl linux-perf git xz-utils ccache mount"
)

need_host_tools()
{
	local packages=(mmdebstrap bubblewrap debian-archive-keyring) sudo=()

	type mmdebstrap bwrap &>/dev/null && return
	if ((EUID)); then
		sudo=(sudo)
		packages+=(uidmap)
	fi
	echo "set-up: installing ${packages[*]}" >&2
	{ "${sudo[@]}" apt-get -qq update &&
	  "${sudo[@]}" apt-get -qq install --no-install-recommends "${packages[@]}"; } >&2 ||
		die "set-up failed: cannot install ${packages[*]}"
}

mirror()
{
	# shellcheck disable=SC2016
	local found=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' \
			'Origin: Debian' 'Label: Debian' | sed -n 1p)}

	[[ $found ]] || die "apt knows no Debian mirror: run 'apt-get update' or set DEBIAN_MIRROR"
	echo "$found"
}

# sources TYPE SUITE...: print apt source lines.
sources()
{
	local type=$1 uri suite

	shift
	uri=$(mirror)
	for suite; do
		echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $uri $suite main"
	done
}

# Run an apt tool with the host's settings, but on package lists in $PWD/apt.
private_apt()
{
	"$1" -o "Dir::State=$PWD/apt" -o "Dir::State::status=/dev/null" -o "Dir::Cache=$PWD/apt" \
		-o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- \
		-o Acquire::Languages=none -o Acquire::Retries=3 -o APT::Sandbox::User="$(id -un)" \
		"${@:2}"
}

# enter_download_dir DIR TYPE SUITE...: enter an empty DIR, ready for private_apt.
enter_download_dir()
{
	rm -rf "$1"
	mkdir -p "$1/apt/lists/partial"
	cd "$1" || exit
	sources "${@:2}" >apt/sources.list
	private_apt apt-get --error-on=any update
}

make_tree()
{
	local tree=$cache/$1 suite=${1%-*}

	rm -rf "$tree"
	mkdir -p "$tree"
	sources deb "$suite" |
		mmdebstrap --variant=apt --verbose --format=tar --include="${tree_packages[$1]}" \
			--aptopt="$(apt-config dump Acquire::http Acquire::https Acquire::Check-Date \
					Acquire::Check-Valid-Until) Acquire::Retries \"3\";" \
			--dpkgopt='path-exclude=/usr/share/doc/*' \
			--dpkgopt='path-exclude=/usr/share/man/*' \
			--dpkgopt='path-exclude=/usr/share/locale/*' \
			--dpkgopt=force-unsafe-io "$suite" - - |
		tar -x -C "$tree" --no-same-owner --exclude='./dev/*'
}

# need_tree RELEASE[-PURPOSE]
need_tree()
{
	need_host_tools
	step "$cache/$1/.done-$(digest <<<"${tree_packages[$1]}")" "Debian $1 tools" make_tree "$1"
}

# The suite that carries kernel $1.
suite_of()
{
	if [[ $1 == 7.3 ]]; then echo trixie-backports; else release_of "$1"; fi
}

# Where kernel $1 keeps its image, modules, perf and the link to its headers.
kernel_dir()
{
	echo "$cache/$(release_of "$1")/kernel-$1"
}

# Print the newest release of series $1 that has both an image and headers.
newest_kernel()
{
	private_apt apt-cache pkgnames linux- |
		sed -nE "s/^linux-(image|headers)-(${1/./\\.}\.[0-9]+(-[0-9]+|\+deb[0-9]+)-amd64)$/\2/p" |
		sort -V | uniq -d | tail -n 1
}

fetch_kernel()
{
	local dir tree suites release packages deb

	mapfile -t suites < <({ release_of "$1" && suite_of "$1"; } | uniq)
	dir=$(kernel_dir "$1")
	tree=${dir%/*}
	enter_download_dir "$dir" deb "${suites[@]}"
	release=$(newest_kernel "$1")
	[[ $release ]] || die "the mirror has no Linux $1 in $(suite_of "$1")"
	mapfile -t packages < <(private_apt apt-cache depends "linux-image-$release" \
					"linux-headers-$release" |
		sed -nE 's/^ *(Pre)?Depends: (linux-(headers|kbuild|base|binary|modules)-[0-9].*)/\2/p')
	# The one library that perf 7.3 needs and the tree's own perf does not.
	[[ $1 != 7.3 ]] || packages+=(libbabeltrace2-0)
	private_apt apt-get download "linux-image-$release" "linux-headers-$release" \
		"linux-perf/${suites[-1]}" "${packages[@]}"
	for deb in *.deb; do
		case $deb in
		linux-headers-* | linux-kbuild-* | lib*)
			dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$tree" --keep-directory-symlink ;;
		*)
			dpkg-deb -x "$deb" root ;;
		esac
	done
	ln -s "/usr/src/linux-headers-$release" headers
	rm -r apt ./*.deb
}

# need_kernel VERSION
need_kernel()
{
	if [[ $1 == debug ]]; then
		need_debug_kernel
		return
	fi
	need_tree trixie
	need_tree "$(release_of "$1")"
	step "$(kernel_dir "$1")/.done" "Linux $1 and its perf" fetch_kernel "$1"
}

fetch_kernel_source()
{
	enter_download_dir "$cache/linux-$1" deb "$(suite_of "$1")"
	private_apt apt-get download "linux-source-$1"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO "./usr/src/linux-source-$1.tar.xz" |
		tar -xJ --strip-components=1 --no-same-owner
	rm -r apt ./*.deb
}

# need_kernel_source VERSION: unpack it as $cache/linux-VERSION.
need_kernel_source()
{
	step "$cache/linux-$1/.done" "Linux $1 source" fetch_kernel_source "$1"
}

fetch_qemu_source()
{
	enter_download_dir "$cache/qemu" deb-src trixie
	private_apt apt-get source --download-only qemu
	mkdir source
	tar -xf qemu_*.orig.tar.xz -C source --strip-components=1 --no-same-owner
	rm -r apt qemu_*
}

# Unpack QEMU as $cache/qemu/source.
need_qemu_source()
{
	step "$cache/qemu/.done" "QEMU source" fetch_qemu_source
}
