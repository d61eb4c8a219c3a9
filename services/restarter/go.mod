module cimut/services/restarter

go 1.26.0
