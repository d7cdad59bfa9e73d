"""The torch layers that both networks share."""
