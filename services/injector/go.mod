module cimut/services/injector

go 1.26.0
