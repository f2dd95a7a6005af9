#include "keyboard.h"

#include <unistd.h>

void keyboard_open(keyboard_t *keyboard) {
    tcgetattr(STDIN_FILENO, &keyboard->saved);
    struct termios raw = keyboard->saved;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

void keyboard_close(const keyboard_t *keyboard) {
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &keyboard->saved);
}

// There is no mouse to aim with.
static void aim_at_nearest_enemy(const player_t *player, arena_input_t *input) {
    int team = player_sighting(player, player->avatar).team;
    double nearest_m = ARENA_SHOT_RANGE_M;
    uint64_t ids[PLAYER_MAX_SEEN];
    for (int i = player_view(player, ids); i--;) {
        sighting_t other = player_sighting(player, ids[i]);
        double x = other.pose.position.x - player->predicted.position.x;
        double z = other.pose.position.z - player->predicted.position.z;
        if (other.kind == ARENA_FIGHTER && other.team != team && hypot(x, z) < nearest_m) {
            nearest_m = hypot(x, z);
            input->aim = arena_aim(x, z);
        }
    }
}

static arena_input_t heading(int8_t x, int8_t z) {
    return (arena_input_t){.x = x, .z = z, .aim = arena_aim(x, z)};
}

// The next key, with the arrows as w, s, d and a; 0 when there is none.
static char next_key(void) {
    char key, rest[2];
    if (read(STDIN_FILENO, &key, 1) != 1)
        return 0;
    if (key == '\033' && read(STDIN_FILENO, rest, 2) == 2 && rest[1] >= 'A' && rest[1] <= 'D')
        return "wsda"[rest[1] - 'A'];
    return key;
}

bool keyboard_read(keyboard_t *keyboard, player_t *player, arena_input_t *input) {
    uint8_t buttons = 0;
    for (char key; (key = next_key());) {
        if (key == 'w' || key == 's')
            keyboard->held = heading(0, key == 'w' ? -127 : 127);
        else if (key == 'a' || key == 'd')
            keyboard->held = heading(key == 'a' ? -127 : 127, 0);
        else if (key == 'x')
            keyboard->held.x = keyboard->held.z = 0;
        else if (key == ' ')
            buttons |= ARENA_BUTTON_FIRE;
        else if (key == 'e')
            buttons |= ARENA_BUTTON_USE;
        else if (key == 'h')
            player_heal(player);
        else if (key == 'q')
            return false;
    }
    *input = keyboard->held;
    input->buttons = buttons;
    if (buttons & ARENA_BUTTON_FIRE)
        aim_at_nearest_enemy(player, input);
    return true;
}
