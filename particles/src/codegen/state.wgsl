// The words of `state` that a layer has in each slot. Totals take two, low word first.

// The places in use, which begin the slot.
const ALIVE = 0u;
// Handed from one kernel of a step to the next.
const KEPT = 1u;
const HOLE_COUNT = 2u;
const EVENT_COUNT = 3u;
const BORN = 4u;
const DROPPED = 6u;
// Not 0 if the last step that had births by rate dropped some.
const CROWDED = 8u;
// The places in use whose particle has died, and whose trail has yet to fade.
const FADING = 9u;
// Not 0 while the emitter is out of every view, or hidden.
const ASLEEP = 10u;
const CONTACTS = 11u;
