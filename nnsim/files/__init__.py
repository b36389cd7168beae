"""Everything that nnsim reads and writes: experiments, tables, links and exported models."""
