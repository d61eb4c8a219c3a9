// Command grafana writes the dashboards of deploy/grafana into the directory given.
package main

//go:generate go run . ../../../../deploy/grafana/dashboards

import (
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: grafana DIRECTORY")
	}
	for _, b := range boards {
		content, err := b.render()
		if err == nil {
			err = os.WriteFile(filepath.Join(os.Args[1], b.uid+".json"), content, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
