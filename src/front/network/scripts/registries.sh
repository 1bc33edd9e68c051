#!/bin/sh
# Asks the operator's package managers where they fetch from. It runs on the host, far from the
# repository. Each argument names a manager, and each line printed is one of:
#
#   registry URL        configured by the operator
#   default URL|HOST    built into the manager
#   set NAME=VALUE      a variable for the install; credentials are taken out of its URLs
#   write NAME=LINE     a line of a file for the install; the variable NAME holds its path
#   certificates FILE   more certificate authorities
#   show DIRECTORY      a local source of packages
#   proxy URL           an upstream proxy
#   credentials yes     the manager has some, which the install will lack
#
# TESTCELL_PROXY is the URL of the proxy in the sandbox.
# shellcheck disable=SC2317 # the functions are called by name
set -f

say() { [ -z "$2" ] || printf '%s %s\n' "$1" "$2"; }
assign() { [ -z "$2" ] || say set "$1=$2"; }
# The rest of the last line of $settings that starts with the pattern, without its quotes.
setting() { printf '%s\n' "$settings" | sed -n "s/^$1['\"]\(.*\)['\"]\$/\1/p" | tail -n 1; }

ask_npm() {
    settings=$(npm config list --long) || return
    registry=$(setting 'registry = ')
    case $settings in
    *'; registry = '*) say registry "$registry" ;;
    *) say default "$registry" ;;
    esac
    assign npm_config_registry "$registry"
    assign COREPACK_NPM_REGISTRY "${registry%/}"
    for scope in $(printf '%s\n' "$settings" | sed -n 's/^\(@[^ ]*:registry\) = .*/\1/p'); do
        say registry "$(setting "$scope = ")"
        say write "npm_config_userconfig=$scope=$(setting "$scope = ")"
    done
    say certificates "$(setting 'cafile = ')"
    say proxy "$(setting 'https-proxy = ')"
    case $settings in *:_auth* | *:_password*) say credentials yes ;; esac
}

# From release 11 on, pnpm has settings of its own, and ignores npm's variables.
ask_pnpm() {
    ask_npm
    own=${pnpm_config_registry:-${PNPM_CONFIG_REGISTRY:-$(
        cd "${XDG_CONFIG_HOME:-$HOME/.config}/pnpm" &&
            sed -n "s/^registry *[:=] *[\"']\?\([^\"' \r]*\).*/\1/p" rc auth.ini config.yaml | tail -n 1
    )}}
    say registry "$own"
    assign npm_config_registry "$own"
    assign pnpm_config_registry "${own:-$registry}"
}

# Yarn's default is another name for npm's, so only a choice of the operator's matters.
ask_yarn() {
    ask_npm
    registry=${YARN_NPM_REGISTRY_SERVER:-${YARN_REGISTRY:-$(
        sed -n 's/^\(registry\|npmRegistryServer:\) *"\?\([^" ]*\).*/\2/p' \
            "$HOME/.yarnrc" "$HOME/.yarnrc.yml" | tail -n 1
    )}}
    say registry "$registry"
    assign TESTCELL_YARN_REGISTRY "$registry"
}

pip_setting() {
    for scope in :env: install global; do
        value=$(setting "$scope\.$1=" | sed 's/\\n/ /g')
        [ -z "$value" ] || break
    done
    printf '%s' "$value"
}

ask_pip() {
    for python in python3 /usr/bin/python3; do
        settings=$("$python" -E -m pip config list) && break
    done
    index=$(pip_setting index-url) extra=$(pip_setting extra-index-url) links=
    for url in $index $extra; do say registry "$url"; done
    [ -n "$index" ] || for host in $("$python" -E -c \
        'from pip._internal.models.index import PyPI as i; print(i.netloc, i.file_storage_domain)'); do
        say default "$host"
    done
    for place in $(pip_setting find-links); do
        case $place in
        http*) say registry "$place" ;;
        *) [ -d "${place#file://}" ] || continue && say show "${place#file://}" ;;
        esac
        links="$links $place"
    done
    assign PIP_INDEX_URL "$index"
    assign PIP_EXTRA_INDEX_URL "$extra"
    assign PIP_FIND_LINKS "$links"
    assign PIP_NO_INDEX "$(pip_setting no-index)"
    assign PIP_TRUSTED_HOST "$(pip_setting trusted-host)"
    say certificates "$(pip_setting cert)"
    say proxy "$(pip_setting proxy)"
}

ask_uv() {
    ask_pip
    assign UV_DEFAULT_INDEX "${UV_DEFAULT_INDEX:-${UV_INDEX_URL:-$index}}"
    for url in $UV_DEFAULT_INDEX $UV_INDEX_URL $UV_INDEX $UV_EXTRA_INDEX_URL $(
        sed -n 's/^ *\(index-\)\?url *= *"\(.*\)".*/\2/p' \
            /etc/uv/uv.toml "${XDG_CONFIG_HOME:-$HOME/.config}/uv/uv.toml"
    ); do
        say registry "http${url#*http}"
    done
}

ask_cargo() {
    # Stable Cargo shows its settings in no other way. Those from variables come as comments.
    settings=$(RUSTC_BOOTSTRAP=1 cargo -Z unstable-options config get) || return
    for line in $(printf '%s\n' "$settings" | tr -d ' ' |
        grep -E '^(source\..*\.(replace-with|registry)|registries\..*\.index)='); do
        say write "TESTCELL_CARGO_CONFIG=$line"
        case $line in *://*) say registry "$(printf '%s' "${line#*=}" | tr -d "\"'")" ;; esac
    done
    for line in $(env | grep -E '^CARGO_REGISTRIES_[A-Z0-9_]*_INDEX='); do
        name=${line#CARGO_REGISTRIES_}
        name=$(printf '%s' "${name%%_INDEX=*}" | tr 'A-Z_' 'a-z-')
        say write "TESTCELL_CARGO_CONFIG=registries.$name.index=\"${line#*=}\""
        say registry "${line#*=}"
    done
    # Cargo names only the domain of its default; the index and the downloads lie below that.
    [ -n "$(setting 'source\.crates-io\.replace-with = ')" ] ||
        say default "$(cargo search --help | sed -n 's/^Search packages .* \([a-z]*\.[a-z]*\)$/*.\1/p')"
    say certificates "$(setting 'http\.cainfo = ')"
    say proxy "$(setting 'http\.proxy = ')"
}

ask_go() {
    export GOTOOLCHAIN=local
    proxies=$(go env GOPROXY) || return
    kind=registry
    [ "$proxies" != "$(GOPROXY='' GOENV=off go env GOPROXY)" ] || kind=default
    for url in $(printf '%s' "$proxies" | tr ',|' '  '); do
        case $url in
        http*) say "$kind" "$url" ;;
        file://*) say show "${url#file://}" ;;
        esac
    done
    sums=$(go env GOSUMDB)
    [ "$sums" = off ] || say default "${sums%%[+ ]*}"
    # Go would look for a mirror on this machine in the sandbox, whatever http_proxy says.
    assign GOPROXY "$(printf '%s' "$proxies" |
        sed "s#http://\(localhost\|127\.\|\[::1]\)#$TESTCELL_PROXY/\1#g")"
    assign GOSUMDB "$sums"
    assign GONOSUMDB "$(go env GONOSUMDB)"
}

has() { command -v "$1" >/dev/null; }

# Each mirror of a settings.xml as "URL MIRRORED". Maven shows them only through a plugin, which it
# would have to download.
maven_mirrors() {
    [ -r "$1" ] && awk -v RS='<' -F '>' '
        /^!--/ { comment = 1 }
        comment { comment = !/-->/; next }
        { text = $2; gsub(/[ \t\r\n]/, "", text); gsub(/&amp;/, "\\&", text) }
        $1 == "mirror" { split("", of) }
        { of[$1] = text }
        $1 == "/mirror" && of["blocked"] != "true" { print of["url"], of["mirrorOf"] }' "$1"
}

ask_maven() {
    has mvn || return
    installed=$(dirname "$(readlink -f "$(command -v mvn)")")/../conf
    mirrors=$(maven_mirrors "$HOME/.m2/settings.xml"; maven_mirrors "$installed/settings.xml")
    printf '%s\n' "$mirrors" | while read -r url mirrored; do
        case $url in
        http*) say registry "$url" ;;
        file://*) say show "${url#file://}" ;;
        *) continue ;;
        esac
        say write "TESTCELL_MAVEN_MIRRORS=$url $mirrored"
    done
    printf '%s\n' "$mirrors" | grep -qE '[ ,](central|(external:)?\*)(,|$)' ||
        say default repo.maven.apache.org
    ! grep -qs '<password>' "$HOME/.m2/settings.xml" || say credentials yes
}

# Gradle has mirrors only as init scripts, which are programs and often hold passwords.
ask_gradle() {
    has java || return
    for host in repo.maven.apache.org plugins.gradle.org plugins-artifacts.gradle.org; do
        say default "$host"
    done
}

ask_bundler() {
    has bundle || return
    mirrors=$({
        cat "${BUNDLE_USER_CONFIG:-${BUNDLE_USER_HOME:-$HOME/.bundle}/config}"
        env | sed 's/=\(.*\)/: "\1"/'
    } | tr -d '\r' | grep '^BUNDLE_MIRROR__.*: .*://')
    printf '%s\n' "$mirrors" | while read -r key url; do
        say registry "$(printf '%s' "$url" | tr -d "\"'")"
        say write "${url:+TESTCELL_BUNDLER_MIRRORS=$key $url}"
    done
    case $mirrors in
    *RUBYGEMS__ORG* | *MIRROR__ALL*) ;;
    *) say default rubygems.org && say default index.rubygems.org ;;
    esac
}

# Of its settings, only the repositories' addresses go in.
ask_composer() {
    has composer || return
    for home in "${COMPOSER_HOME:-}" "${XDG_CONFIG_HOME:-$HOME/.config}/composer" "$HOME/.composer"; do
        [ ! -d "$home" ] || break
    done
    [ ! -s "$home/auth.json" ] || say credentials yes
    # shellcheck disable=SC2016 # PHP's variables
    php -r '
        $all = json_decode(@file_get_contents($argv[1]) ?: "{}", true);
        $kept = [];
        $public = true;
        foreach ($all["repositories"] ?? [] as $name => $given) {
            $names = [$name, $given["name"] ?? "", ...array_keys($given ?: [])];
            $public = $public && !array_intersect($names, ["packagist", "packagist.org"]);
            if (($given["type"] ?? "") === "composer") {
                $kept[] = ["type" => "composer", "url" => $given["url"]];
                echo "registry $given[url]\n";
            }
        }
        if ($public) echo "default repo.packagist.org\n"; else $kept[] = ["packagist.org" => false];
        $config = ["secure-http" => $all["config"]["secure-http"] ?? true];
        echo "write TESTCELL_COMPOSER_CONFIG=",
            json_encode(["repositories" => $kept, "config" => $config], JSON_UNESCAPED_SLASHES), "\n";
    ' -- "$home/config.json"
}

for manager; do
    "ask_$manager"
done
exit 0
