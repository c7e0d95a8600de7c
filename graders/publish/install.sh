#!/bin/sh
# Install Python, and the grader's dependencies in /opt/grader, on Debian or Ubuntu.
# Run as root beside requirements.txt and requirements.lock. Arguments are the course's languages.
set -eu
umask 022  # Students run under other uids, and import from here.

packages="ca-certificates libseccomp2 python3 python3-venv"
case " $* " in
  *" r "*) packages="$packages r-base-core r-cran-ggplot2 r-cran-dplyr r-cran-readr" ;;
esac
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $packages
apt-get clean
rm -rf /var/lib/apt/lists/*

[ -d /opt/grader ] || python3 -m venv /opt/grader
/opt/grader/bin/pip install --quiet --no-cache-dir --timeout 120 \
  --constraint requirements.lock --requirement requirements.txt
