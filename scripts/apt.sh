# shellcheck shell=bash
# Package installation, shared by the scripts that set a machine up.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing; asks for no privileges if none is.
install_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# use_suite deb|deb-src SUITE prepares private_apt for another of Debian's suites, with its lists in the working folder.
# The machine's own apt set-up stays untouched; only its mirror is borrowed.
use_suite() {
  install_packages debian-archive-keyring
  [[ $(debian_mirror) ]] || as_root apt-get update -qq
  mkdir -p lists/partial cache empty
  touch status
  echo "$1 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror) $2 main" >sources.list
  private_apt update
}

private_apt() {
  apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/empty" \
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::Status=$PWD/status" -o "Dir::Cache=$PWD/cache" \
    -o "APT::Sandbox::User=$(id -un)" "$@"
}

debian_mirror() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}
