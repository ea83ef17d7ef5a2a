"""EEG in; Firing Power, alarms and scores out."""
