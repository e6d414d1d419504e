/* The manual names this source; it is only read. */
