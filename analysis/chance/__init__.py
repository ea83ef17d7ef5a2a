"""Whether alarms do better than chance, for a patient and for a cohort."""
