"""Loops as a textbook gives them. Each takes a module like NumPy, a way to make its arrays, the number of
rounds, and `keep`, which is called with the state at the end of each round."""

import numpy as np

N = 1000


def noise(*shape, seed=0):
    return np.random.default_rng(seed).random(shape)


def logistic_map(xp, array, rounds, keep):
    x = array(noise(N))
    for _ in range(rounds):
        x = 3.2 * x * (1 - x)
        keep(x)
        mean = float(x.mean())
    return x, mean


def gradient_descent(xp, array, rounds, keep):
    X, w = array(noise(50, 40)), array(noise(40))
    for _ in range(rounds):
        w = w - 0.001 * ((X @ w) @ X)
        keep(w)
    return (w,)


def newton(xp, array, rounds, keep):
    a, x = array(noise(N) + 1), array(np.ones(N))
    for _ in range(rounds):
        new = x - (x**3 - a) / (3 * x**2)
        change = float(xp.abs(new - x).max())
        x = new
        keep(x)
    return x, change


def conjugate_gradients(xp, array, rounds, keep):
    b = array(noise(N))
    x, r = 0 * b, b
    p, rs = r, r @ r
    for _ in range(rounds):
        Ap = 2.0001 * p - xp.roll(p, 1) - xp.roll(p, -1)
        alpha = rs / (p @ Ap)
        x = x + alpha * p
        r = r - alpha * Ap
        new = r @ r
        p = r + new / (rs + 1e-200) * p
        rs = new + 1e-200
        keep(x, r, p, rs)
    return (x,)


def power_iteration(xp, array, rounds, keep):
    A, v = array(noise(40, 40)), array(np.ones(40))
    for _ in range(rounds):
        v = A @ v
        v = v / xp.linalg.norm(v)
        keep(v)
    return v, v @ A @ v


def leapfrog(xp, array, rounds, keep):
    x, v, dt = array(noise(N)), array(np.zeros(N)), 0.01
    energies = []
    for step in range(rounds):
        v = v - dt / 2 * xp.sin(x)
        x = x + dt * v
        v = v - dt / 2 * xp.sin(x)
        keep(x, v)
        if step % 10 == 0:
            energies.append(float((v**2 / 2 - xp.cos(x)).sum()))
    return x, v, energies


def rk4_on_lists(xp, array, rounds, keep):
    def f(s):
        return [10 * (s[1] - s[0]), s[0] * (8 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]]

    y, h = [array(noise(N, seed=k)) for k in range(3)], 0.01
    for _ in range(rounds):
        k1 = f(y)
        k2 = f([a + h / 2 * b for a, b in zip(y, k1, strict=True)])
        k3 = f([a + h / 2 * b for a, b in zip(y, k2, strict=True)])
        k4 = f([a + h * b for a, b in zip(y, k3, strict=True)])
        y = [a + h / 6 * (p + 2 * q + 2 * r + s) for a, p, q, r, s in zip(y, k1, k2, k3, k4, strict=True)]
        keep(*y)
    return y


def adam(xp, array, rounds, keep, reads=True):
    X, Y = array(noise(512, 20)), array(noise(512, 1, seed=1))
    weights = [array(noise(*shape) - 0.5) for shape in [(20, 48), (48,), (48, 1), (1,)]]
    m, v = [xp.zeros_like(w) for w in weights], [xp.zeros_like(w) for w in weights]
    for t in range(1, rounds + 1):
        x, y = X[t % 4 * 128 :][:128], Y[t % 4 * 128 :][:128]
        W1, b1, W2, b2 = weights
        h = xp.tanh(x @ W1 + b1)
        error = h @ W2 + b2 - y
        loss = (error**2).mean()
        if reads:
            float(loss)
        back = error @ W2.T * (1 - h**2)
        for k, g in enumerate([x.T @ back, back.sum(axis=0), h.T @ error, error.sum(axis=0)]):
            m[k] = 0.9 * m[k] + 0.1 * g
            v[k] = 0.999 * v[k] + 0.001 * g**2
            weights[k] = weights[k] - 1e-4 * m[k] / (1 - 0.9**t) / (xp.sqrt(v[k] / (1 - 0.999**t)) + 1)
        keep(*weights, *m, *v)
    return *weights, loss


def adam_in_silence(xp, array, rounds, keep):
    return adam(xp, array, rounds, keep, reads=False)


def k_means(xp, array, rounds, keep):
    points, labels = array(noise(N, 2)), array(np.arange(4))
    centres = points[:4]
    for _ in range(rounds):
        distances = ((points[:, None] - centres) ** 2).sum(axis=-1)
        members = distances.argmin(axis=1)[:, None] == labels
        centres = (members[:, :, None] * points[:, None]).sum(axis=0) / members.sum(axis=0)[:, None]
        keep(centres)
    return (centres,)


def kalman_filter(xp, array, rounds, keep):
    F, H, Q = array(np.array([[1, 0.1], [0, 1]])), array(np.array([1.0, 0])), array(0.01 * np.eye(2))
    x, P = array(np.zeros(2)), array(np.eye(2))
    for z in noise(rounds):
        x, P = F @ x, F @ P @ F.T + Q
        gain = P @ H / (H @ P @ H + 0.5)
        x, P = x + gain * (float(z) - H @ x), P - xp.outer(gain, H @ P)
        keep(x, P)
    return x, P


def history_of_means(xp, array, rounds, keep):
    x, history = array(noise(20 * N)), []
    for _ in range(rounds):
        x = xp.cos(x)
        history.append(x.mean())
        keep(x, history[-1])
    return x, [float(mean) for mean in history]


def running_average(xp, array, rounds, keep):
    x, total, history = array(noise(20 * N)), array(np.zeros(20 * N)), []
    for _ in range(rounds):
        x = 1 / (1 + x)
        total = total + x
        history.append(x.min())
        keep(x, total, history[-1])
        float(x.max())
    return total, [float(low) for low in history]


def sum_of_batches(xp, array, rounds, keep):
    total = array(np.zeros(20 * N))
    for k in range(rounds):
        total = total + array(np.full(20 * N, k / 8))
        keep(total)
    return (total,)


def heat_equation(xp, array, rounds, keep):
    u = array(noise(30, 30))
    for _ in range(rounds):
        u = u + 0.2 * (xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u)
        keep(u)
    return (u,)


def momentum_in_place(xp, array, rounds, keep):
    w, velocity, average = array(noise(N)), array(np.zeros(N)), array(np.zeros(N))
    for _ in range(rounds):
        velocity = 0.9 * velocity + xp.sin(w)
        w -= 0.01 * velocity
        average = 0.99 * average + 0.01 * w
        keep(velocity, average)
    return w, average


ALL = [
    logistic_map,
    gradient_descent,
    newton,
    conjugate_gradients,
    power_iteration,
    leapfrog,
    rk4_on_lists,
    adam,
    adam_in_silence,
    k_means,
    kalman_filter,
    history_of_means,
    running_average,
    sum_of_batches,
    heat_equation,
    momentum_in_place,
]
