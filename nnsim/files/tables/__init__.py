"""Tables in: `reading` gives a `Table`, `proposal` a `Choice` of its columns, and `selection` the data set."""
