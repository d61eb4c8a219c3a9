module cimut/services/dashboard

go 1.26.0
