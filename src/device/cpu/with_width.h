/* Ends a name in the vector width that is being compiled. */
#pragma once

#define WITH_WIDTH(name) PASTE(name, LANES)
#define PASTE(a, b) PASTE_NOW(a, b)
#define PASTE_NOW(a, b) a##b
