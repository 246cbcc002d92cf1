(** The specification's formulas. This one text is read twice: by Real.v, for the theorems, and by
    Rational.v, to be run. Each supplies [number], [of_nat], [abs], [greater] and [at_most]. *)

Definition sum {A} (l : list A) (g : A -> number) : number := fold_right (fun a s => g a + s) 0 l.
Definition mean {A} (l : list A) (g : A -> number) := sum l g / of_nat (length l).

(** A vector is its entries, of which the first [dim] count. *)
Definition vector := nat -> number.
Definition dot (dim : nat) (a b : vector) := sum (seq 0 dim) (fun j => a j * b j).

(** Clause 1.1. *)
Definition m (pi : number) := 2 * pi - 1.
Definition pi_S (pi : number) := pi * pi + (1 - pi) * (1 - pi).
Definition pi_D (pi : number) := 1 - pi_S pi.

(** Clauses 2.1 and 2.3. The logistic loss is not rational, and is in Losses.v. *)
Definition squared (z : number) := (z - 1) * (z - 1) / 4.
Definition squared_even (z : number) := (z * z + 1) / 4.
Definition squared_slope (z : number) := z / 2.
Definition squared_conjugate (a : number) := a * a - 1 / 4.

Definition double_hinge (z : number) := greater (- z) (greater 0 ((1 - z) / 2)).
Definition double_hinge_even (z : number) := greater 1 (abs z) / 2.
Definition double_hinge_slope (z : number) :=
  if at_most (abs z) 1 then 0 else if at_most 0 z then 1 / 2 else - (1 / 2).
Definition double_hinge_conjugate (a : number) := abs a - 1 / 2.

Definition hinge (z : number) := greater 0 (1 - z).
Definition zero_one (z : number) := if at_most 0 z then if at_most z 0 then 1 / 2 else 0 else 1.

(** Clauses 3.7 and 5.2: c, from the numbers of points in S, D and U. *)
Definition mix (pi : number) (s d u : nat) : number :=
  if Nat.eqb d 0 then 1 else if Nat.eqb s 0 then - (1) else if Nat.eqb u 0 then 0 else
  let A := pi_S pi * pi_S pi / of_nat s in
  let B := pi_D pi * pi_D pi / of_nat d in
  (B - A) / (A + B + 1 / of_nat u).

(** Section 3, for a loss [l] and a classifier [f]. [s] and [d] list the pairs' members. *)
Section Risks.
  Context {X : Type} (l : number -> number) (pi : number) (f : X -> number).

  Definition labelled_loss (point : X * bool) :=
    if snd point then l (f (fst point)) else l (- f (fst point)).
  Definition L (z : number) := (pi * l z - (1 - pi) * l (- z)) / m pi.

  Definition R_SU (s u : list X) :=
    pi_S pi * mean s (fun x => l (f x) - l (- f x)) / m pi + mean u (fun x => L (- f x)).
  Definition R_DU (d u : list X) :=
    pi_D pi * mean d (fun x => l (- f x) - l (f x)) / m pi + mean u (fun x => L (f x)).
  Definition R_SD (s d : list X) :=
    pi_S pi * mean s (fun x => L (f x)) + pi_D pi * mean d (fun x => L (- f x)).
  Definition R_mixed (c : number) (s d u : list X) :=
    abs c * (if at_most 0 c then R_SU s u else R_DU d u) + (1 - abs c) * R_SD s d.
  Definition R_SDU (s d u : list X) := R_mixed (mix pi (length s) (length d) (length u)) s d u.
End Risks.

(** Clause 5.1, where each point is already its features. *)
Definition objective dim l pi (s d u : list vector) (lambda : number) (w : vector) :=
  R_SDU l pi (dot dim w) s d u + lambda / 2 * dot dim w w.

(** Clause 5.2. A row is its weight q and its features. *)
Definition row := (number * vector)%type.
Definition J dim (e : number -> number) (rows : list row) (v : vector) (lambda : number) (w : vector) :=
  sum rows (fun r => fst r * e (dot dim w (snd r))) - dot dim v w / 2 + lambda / 2 * dot dim w w.

Definition sharing (share : number) (group : list vector) : list row :=
  map (fun phi => (share / of_nat (length group), phi)) group.
Definition rows_of pi (s d u : list vector) : list row :=
  let c := mix pi (length s) (length d) (length u) in
  sharing (abs c) u ++ sharing ((1 - abs c) * pi_S pi) s ++ sharing ((1 - abs c) * pi_D pi) d.
Definition label_mean pi (s d u : list vector) : vector := fun j =>
  let c := mix pi (length s) (length d) (length u) in
  ((1 + c) * pi_S pi * mean s (fun phi => phi j) - (1 - c) * pi_D pi * mean d (fun phi => phi j)
   - c * mean u (fun phi => phi j)) / m pi.

(** Clause 6.1, for rows that are each paired with a slope. *)
Definition residual (sloped : list (row * number)) (v : vector) (lambda : number) (w : vector) : vector :=
  fun j => lambda * w j - v j / 2 + sum sloped (fun r => fst (fst r) * snd r * snd (fst r) j).
Definition gap dim (e conjugate : number -> number) (sloped : list (row * number)) v lambda w :=
  sum sloped (fun r => let z := dot dim w (snd (fst r)) in
                       fst (fst r) * (e z + conjugate (snd r) - snd r * z))
  + dot dim (residual sloped v lambda w) (residual sloped v lambda w) / (2 * lambda).
Definition own_slopes dim (slope : number -> number) (rows : list row) (w : vector) :=
  map (fun r => (r, slope (dot dim w (snd r)))) rows.
