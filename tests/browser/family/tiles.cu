// Never compiled: the results of this family are invented.
