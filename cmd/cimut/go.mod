module cimut/cmd/cimut

go 1.26.0
