// What each instance plays, as vatPlayTracks takes it.
attribute vec4 vatTrack;
attribute vec4 vatPrevious;
attribute vec2 vatFade;
uniform float vatClock;
