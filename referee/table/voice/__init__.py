"""What the referee says, and the loudspeaker."""
