#!/bin/sh
# Downloads the two data sets of Videla et al. 2015 from the authors' repository (GPL-2).
#
# Usage: fetch-videla-2015.sh [FOLDER [ARCHIVE_URL]]
#
# Writes FOLDER/caspo-extliver (the in silico case) and FOLDER/melas-2012 (the real case).
# Files are picked from the archive by checksum, and nothing is written unless all are there.
set -eu

folder=${1:-videla-2015}
url=${2:-https://github.com/svidela/sbloopy/archive/ad1aa06.tar.gz}

wanted="\
69ca428cb9a4bd95d0e9675a452bf73440b4df36fff00476f1880a461fed0905 caspo-extliver/pkn.sif
7a5a13c49ec32a78ca71f66ee390bfda98d3430ff7c2269338d9b2e1d8b0b30e caspo-extliver/dataset.csv
4616b6018d6f666a6b943ea0caf391549a149743f649d235e30b7e43cbaab91b melas-2012/subset.sif
9ce1066c39ebcd6a045c50a159e2ba7059a8733546adca5679e050494ce19661 melas-2012/data_norm_midas_followup.csv
bb14e170ae0ed1435905664cf7c8e140415f41f4af075a7914419d27039f5b38 melas-2012/data_norm_midas_screening.csv"

fail() {
    echo "error: $1" >&2
    exit 1
}

checksum() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -c 1-64
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/source" "$scratch/by-checksum"

curl --fail --silent --show-error --location --output "$scratch/archive.tar.gz" "$url" || fail "cannot download $url"
tar -xzf "$scratch/archive.tar.gz" -C "$scratch/source"
for file in "$scratch"/source/*/data/insilico/* "$scratch"/source/*/data/real/*; do
    if [ -f "$file" ]; then cp "$file" "$scratch/by-checksum/$(checksum "$file")"; fi
done

echo "$wanted" | while read -r sum name; do
    [ -f "$scratch/by-checksum/$sum" ] || fail "no file of $url has the checksum of $name"
    if [ -e "$folder/$name" ] && [ "$(checksum "$folder/$name")" != "$sum" ]; then
        fail "$folder/$name has been changed; move it away, or give another folder"
    fi
done
echo "$wanted" | while read -r sum name; do
    mkdir -p "$folder/${name%/*}"
    cp "$scratch/by-checksum/$sum" "$folder/$name"
    echo "$folder/$name"
done
