module cimut/services/collector

go 1.26.0
