"""This app takes in the audio and the transcripts of interviews, and ties their turns to what was on screen."""
