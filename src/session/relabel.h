/* A copy of a journal in which some rows have another label, or are gone. */
#pragma once

#include "journal.h"
#include "wirelag/session/session.h"

/* The copy has no outlet yet. Adds the samples that it lacks to `dropped_samples`. NULL if the
 * journal cannot be read, or the copy does not fit `memory_bytes`. */
struct journal *wl_journal_relabel(struct journal *journal, const struct wl_relabel *edit,
                                   size_t memory_bytes, uint64_t *dropped_samples);
