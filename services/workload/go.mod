module cimut/services/workload

go 1.26.0
