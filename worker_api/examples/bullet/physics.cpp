#include "physics.h"

#include <stdexcept>
#include <string>

static_assert(sizeof(btScalar) == sizeof(float), "this example is about single precision");

int check(int result, const char *doing) {
    if (result < 0)
        throw std::runtime_error(std::string("cannot ") + doing + ": " + ambit_strerror(result));
    return result;
}

static btVector3 to_bullet(ambit_vec3f_t v) {
    return {v.x, v.y, v.z};
}

static ambit_vec3f_t from_bullet(const btVector3 &v) {
    return {v.x(), v.y(), v.z()};
}

static ambit_body_state_t state_of(const btRigidBody &body) {
    btQuaternion turn = body.getOrientation();
    return {{from_bullet(body.getCenterOfMassPosition()), {turn.x(), turn.y(), turn.z(), turn.w()}},
            from_bullet(body.getLinearVelocity()),
            from_bullet(body.getAngularVelocity())};
}

static void put(btRigidBody &body, btDynamicsWorld &world, const ambit_body_state_t &state) {
    const float *turn = state.local.rotation;
    body.setLinearVelocity(to_bullet(state.linear_velocity));
    body.setAngularVelocity(to_bullet(state.angular_velocity));
    body.setCenterOfMassTransform(
        btTransform(btQuaternion(turn[0], turn[1], turn[2], turn[3]), to_bullet(state.local.position)));
    world.addRigidBody(&body);
}

Physics::Physics(double frame_radius_m) {
    ambit_frames_options_t options = ambit_frames_defaults();
    options.radius_m = frame_radius_m;
    ambit_frames_t *frames;
    check(ambit_frames_open(&options, &frames), "open the frames");
    frames_.reset(frames);
    apply_events();
}

void Physics::apply_events() {
    for (ambit_frames_event_t event; ambit_frames_next_event(frames_.get(), &event);) {
        switch (event.type) {
        case AMBIT_FRAME_ADDED:
        case AMBIT_FRAME_GRAVITY:
            scenes_[event.frame.id].world.setGravity(to_bullet(event.frame.gravity));
            break;
        case AMBIT_FRAME_REMOVED:
            scenes_.erase(event.frame.id);
            break;
        case AMBIT_BODY_MIGRATED:
            scenes_.at(event.from_frame).world.removeRigidBody(bodies_.at(event.body).rigid.get());
            [[fallthrough]];
        case AMBIT_BODY_JOINED:
            put(*bodies_.at(event.body).rigid, scenes_.at(event.frame.id).world, event.state);
            break;
        }
    }
}

btRigidBody &Physics::add(uint64_t id, uint64_t group, ambit_vec3_t absolute,
                          std::unique_ptr<btCollisionShape> shape, float mass_kg) {
    ambit_pose_t pose = {absolute, {0, 0, 0, 1}};
    check(ambit_frames_add(frames_.get(), id, group, &pose), "add a body");
    btVector3 inertia;
    shape->calculateLocalInertia(mass_kg, inertia);
    Body &body = bodies_[id];
    body.rigid = std::make_unique<btRigidBody>(mass_kg, nullptr, shape.get(), inertia);
    body.shape = std::move(shape);
    ids_.push_back(id);
    apply_events();
    return *body.rigid;
}

void Physics::step(float step_s) {
    for (auto &[id, scene] : scenes_)
        scene.world.stepSimulation(step_s, 0);
    std::vector<ambit_body_state_t> states;
    states.reserve(ids_.size());
    for (uint64_t id : ids_)
        states.push_back(state_of(body(id)));
    migrations_ += check(ambit_frames_update(frames_.get(), ids_.data(), states.data(), ids_.size()),
                         "update the frames");
    apply_events();
}

const btRigidBody &Physics::body(uint64_t id) const {
    return *bodies_.at(id).rigid;
}

ambit_vec3_t Physics::position(uint64_t id) const {
    ambit_pose_t pose;
    check(ambit_frames_poses(frames_.get(), &id, 1, &pose), "read a pose");
    return pose.position;
}

const std::vector<uint64_t> &Physics::ids() const {
    return ids_;
}

std::vector<ambit_pose_t> Physics::poses() const {
    std::vector<ambit_pose_t> poses(ids_.size());
    check(ambit_frames_poses(frames_.get(), ids_.data(), ids_.size(), poses.data()), "read the poses");
    return poses;
}

size_t Physics::frame_count() const {
    return scenes_.size();
}

int Physics::migrations() const {
    return migrations_;
}
