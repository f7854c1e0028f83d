"""The forward algorithm for a hidden Markov model, for any length T."""

from derivekit import *

K, M, T = integer("K M T", at_least=1)
s, i = indices("s i")
t, j = integer("t", between=(2, T)), integer("j", between=(1, K))
x, z, alpha = sequence("x z alpha")
start, A, B = simplex("pi", K), simplex("A", K), simplex("B", M)
p = function("p")

HMM = model(
    follows(z[1], Categorical(start)),
    follows(z[s], Categorical(A[z[s - 1], 1:K]), (s, 2, T), given=z[s - 1]),
    follows(x[s], Categorical(B[z[s], 1:M]), (s, 1, T), given=z[s]),
    definition(alpha[t, j], p(x[1:t], Eq(z[t], j))),
)


@derivation("The start")
def forward_start(d):
    d.assume(HMM)
    c = d.calc(alpha[1, j])
    c.by(unfold())
    c.by(product_rule())
    c.by(densities(), count_indicators(), because="the model")


@derivation("The recursion")
def forward_step(d):
    d.assume(HMM)
    past = x[1 : t - 1]
    d.say("Given its state, the last observation is independent of the earlier ones.")
    c = d.calc(alpha[t, j])
    c.by(unfold())
    c.by(product_rule(given=(past, Eq(z[t], j))))
    c.by(factorise())
    d.say("Bring in the state before. Given that, the new state is independent of the past.")
    c.by(marginalise(z[t - 1], i, joint=True), on=p(past, Eq(z[t], j)))
    c.by(product_rule(given=(past, Eq(z[t - 1], i))))
    c.by(factorise())
    c.by(fold(), densities(), count_indicators(), because="the model")


@derivation("The evidence")
def evidence(d):
    d.assume(HMM)
    c = d.calc(p(x[1:T]))
    c.by(marginalise(z[T], i, joint=True))
    c.by(fold())
