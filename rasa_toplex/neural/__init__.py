"""What both networks share: their inputs, their label parts and their common layers."""
