"""This app writes interview guides and holds interviews, on the interviewer's console and the participant's screen."""
