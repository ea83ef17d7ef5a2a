"""The numbers behind explanations: attributions, surrogates and searches. Nothing here draws."""
