/* Included in every file: the libraries that builders inherit, and where the world begins. */

#define THING      "/lib/thing"
#define ITEM       "/lib/item"
#define ROOM       "/lib/room"
#define CHARACTER  "/lib/character"
#define TEXT       "/lib/text"

#define START_ROOM "/world/rooms/square"
