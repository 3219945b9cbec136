"""Values with error bounds, and every step that carries one. Soundness is argued here."""
