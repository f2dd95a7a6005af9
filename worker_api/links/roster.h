// The worker's part in the gateways' roster. It keeps each gateway's latest entry, unread, and passes the
// entries to the gateways that ask for them. The others are told only which set of gateways it reaches.
#pragma once

#include "worker_api/links/gateways.h"

void amb_roster_on_standing(amb_link_t *link, const Amb__Link__Standing *standing);
// Sends what has changed. A slow link gets only the latest, later.
void amb_roster_pass_on(amb_gateways_t *gateways);
