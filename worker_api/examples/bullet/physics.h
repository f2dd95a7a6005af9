// Single-precision Bullet, anywhere in a large world: one Bullet scene for each of Ambit's physics frames.
// This is all the glue that an engine needs.
#pragma once

#include <ambit/frames.h>

#include <btBulletDynamicsCommon.h>

#include <map>
#include <memory>
#include <vector>

// Throws if an Ambit call failed, and otherwise passes its result on.
int check(int result, const char *doing);

class Physics {
  public:
    explicit Physics(double frame_radius_m);

    // A mass of 0 makes it static. Bodies of one group stay in one frame; 0 is none.
    btRigidBody &add(uint64_t id, uint64_t group, ambit_vec3_t absolute,
                     std::unique_ptr<btCollisionShape> shape, float mass_kg);
    void step(float step_s);

    const btRigidBody &body(uint64_t id) const;
    ambit_vec3_t position(uint64_t id) const;
    const std::vector<uint64_t> &ids() const;
    // Absolute, and in the order of ids().
    std::vector<ambit_pose_t> poses() const;
    size_t frame_count() const;
    int migrations() const;

  private:
    struct Scene {
        btDefaultCollisionConfiguration configuration;
        btCollisionDispatcher dispatcher{&configuration};
        btDbvtBroadphase broadphase;
        btSequentialImpulseConstraintSolver solver;
        btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};

        // Otherwise the order in which contacts are solved depends on what else is in the scene, and that
        // alone moves a stack by millimetres.
        Scene() {
            world.getDispatchInfo().m_deterministicOverlappingPairs = true;
            world.getSolverInfo().m_minimumSolverBatchSize = 1;
        }
    };

    struct Body {
        std::unique_ptr<btCollisionShape> shape;
        std::unique_ptr<btRigidBody> rigid;
    };

    void apply_events();

    std::unique_ptr<ambit_frames_t, decltype(&ambit_frames_close)> frames_{nullptr, ambit_frames_close};
    std::map<uint64_t, Body> bodies_; // before the scenes, which touch their bodies when destroyed
    std::map<uint64_t, Scene> scenes_;
    std::vector<uint64_t> ids_;
    int migrations_ = 0;
};
