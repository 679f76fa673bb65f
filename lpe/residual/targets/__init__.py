"""What clauses must look like for one Prolog system to compile them as they are meant."""
