package prepare

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"cimut/pkg/fault"
	"cimut/pkg/remote"
)

// entry is what a place has at a path.
type entry struct {
	real, sha256 string
	size         int
}

// listScript reads paths, and answers each with a line: the size, the hash and the real path; or - for none.
// A directory has the size d. A file that is too large or cannot be read has the hash -.
const listScript = `while IFS= read -r path; do
  if [ -d "$path" ]; then printf 'd - %s\n' "$(readlink -f "$path")"
  elif [ -f "$path" ]; then
    size=$(stat -Lc %s "$path"); sum=-
    if [ "$size" -le "$1" ] && [ -r "$path" ]; then sum=$(sha256sum <"$path") || exit; fi
    printf '%s %s %s\n' "$size" "${sum%% *}" "$(readlink -f "$path")"
  else echo -
  fi
done`

// listing is what one place has of the paths asked for.
type listing struct {
	files map[string]entry
	// dirs holds the real path of each directory.
	dirs map[string]string
}

func list(ctx context.Context, at *place, paths []string) (listing, error) {
	output, err := at.Output(ctx, remote.Command{
		Script: listScript, Args: []string{strconv.Itoa(fault.MaxSourceSize)}, Root: true,
		Stdin: strings.NewReader(strings.Join(paths, "\n") + "\n"),
	})
	if err != nil {
		return listing{}, err
	}
	lines := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	if len(lines) != len(paths) {
		return listing{}, fmt.Errorf("asked about %d paths and got %d answers", len(paths), len(lines))
	}
	found := listing{files: map[string]entry{}, dirs: map[string]string{}}
	for i, line := range lines {
		switch fields := strings.SplitN(line, " ", 3); {
		case len(fields) < 3:
		case fields[0] == "d":
			found.dirs[paths[i]] = fields[2]
		default:
			size, _ := strconv.Atoi(fields[0])
			found.files[paths[i]] = entry{real: fields[2], sha256: fields[1], size: size}
		}
	}
	return found, nil
}
