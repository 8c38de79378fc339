/* A small scene that has guides, photons and a shadow catcher, so that a checkpoint of it holds every kind of record.
 */
#pragma once

#define CAUSTIC_ROOM                                                                               \
    "{\"shapes\": [{\"type\": \"plane\", \"scale\": 3},"                                           \
    "  {\"type\": \"plane\", \"position\": [0, 2, -2], \"rotation\": [90, 0, 0], \"scale\": 3,"    \
    "   \"shadow_catcher\": true},"                                                                \
    "  {\"type\": \"cube\", \"position\": [0, 2.5, 0], \"scale\": [2, 0.1, 2]},"                   \
    "  {\"type\": \"cube\", \"position\": [0, 0.6, 0], \"rotation\": [20, 30, 0], \"scale\": 0.4," \
    "   \"material\": {\"transmission_weight\": 1, \"specular_roughness\": 0}}],"                  \
    " \"lights\": [{\"type\": \"sphere\", \"position\": [1, 2, 0.5], \"intensity\": 10}],"         \
    " \"environment\": {\"color\": 0.1}, \"camera\": {\"position\": [0, 1.5, 3], \"target\": [0, 0.4, 0]}}"
